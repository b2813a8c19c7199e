//! The Inspector, and what it shares with the local web page.
