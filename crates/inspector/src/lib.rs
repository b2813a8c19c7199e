//! The Inspector, and what it shares with the local web page.

mod assets;

pub use assets::{BASE_CSS, SHARED_MODULES};
