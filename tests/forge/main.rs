//! The real binary, in a temporary project and HOME, with real Git.

mod bad_files;
mod brief;
mod commands;
mod decision_files;
mod decision_tools;
mod decisions;
mod embeddings;
mod git;
mod history;
mod parallel;
mod protocol;
mod recall;
mod shelf;
mod trust;
mod world;
