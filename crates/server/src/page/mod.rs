//! The local web page: a loopback server for the files in `web/`, and the JSON that they show.
//!
//! It holds no state but its secrets. Each call reads the store afresh, through the functions of the command line.

mod api;
mod assets;
mod call;
mod server;
mod verdicts;
mod views;

pub use server::{Links, serve};
