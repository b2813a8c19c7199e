//! The real binary, in a temporary project and HOME, with real Git.

mod actions;
mod add;
mod bad_files;
mod bad_settings;
mod brief;
mod budgets;
#[cfg(unix)]
mod clients;
mod cloned;
mod code;
mod commands;
mod decision_files;
mod decision_tools;
mod decisions;
mod docs;
#[cfg(unix)]
mod doctor;
mod documents;
mod embeddings;
mod freshness;
mod git;
mod guard;
mod gzoo;
mod handoffs;
mod history;
mod hooks;
mod hub;
#[cfg(unix)]
mod installed;
mod monorepo;
mod parallel;
mod presence;
#[cfg(unix)]
mod promises;
mod protocol;
mod provider;
mod purge;
mod recall;
mod registry;
mod remember;
mod reminders;
#[cfg(unix)]
mod setup;
mod shelf;
mod specs;
mod spool;
mod stale_writes;
#[cfg(unix)]
mod terminal;
mod transcripts;
mod trust;
mod ui;
mod upkeep;
mod workspace;
mod worktrees;
mod world;
