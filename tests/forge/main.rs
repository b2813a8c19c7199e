//! The real binary, in a temporary project and HOME, with real Git.

mod bad_files;
mod brief;
mod commands;
mod embeddings;
mod git;
mod history;
mod parallel;
mod protocol;
mod recall;
mod shelf;
mod world;
