//! The client against strict mocks of each API.

mod answers;
mod checks;
mod failures;
mod real_server;
mod retries;
mod settings;
mod support;
