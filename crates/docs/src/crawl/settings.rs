//! What the user decides about a crawl and its refreshes, in the form that a manifest stores.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    /// Addresses tried, failures included.
    pub max_pages: NonZeroUsize,
    pub max_depth: usize,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub same_origin: bool,
    pub respect_robots: bool,
    pub concurrency: NonZeroUsize,
    pub allow_private_network: bool,
    // OKFy has neither of these, so they are written only when set.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub same_path: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_sitemap: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_pages: NonZeroUsize::new(100).expect("not zero"),
            max_depth: 4,
            include: Vec::new(),
            exclude: Vec::new(),
            same_origin: true,
            respect_robots: true,
            concurrency: NonZeroUsize::new(4).expect("not zero"),
            allow_private_network: false,
            same_path: false,
            no_sitemap: false,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    pub mode: Mode,
    pub max_age_seconds: u64,
    /// From the start of one refresh to the next automatic one.
    pub min_interval_seconds: u64,
}

/// What a tool call does about a stale source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Mode {
    StaleWhileRefresh,
    Blocking,
    Off,
}
