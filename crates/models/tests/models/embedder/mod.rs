//! The embedder with a tiny model, and its installer against a loopback server.

mod embedding;
mod installing;
mod real_model;
