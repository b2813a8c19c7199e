//! The crawler, and documentation sources that it keeps fresh.
