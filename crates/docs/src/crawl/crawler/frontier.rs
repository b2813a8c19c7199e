//! The order of a crawl: breadth first, each page once, and no more than the limits allow.

use std::collections::HashMap;

use url::Url;

use super::address;
use crate::crawl::settings::Settings;

#[derive(Clone)]
pub(super) struct Job {
    pub(super) url: Url,
    pub(super) depth: usize,
}

pub(super) struct Frontier<'a> {
    settings: &'a Settings,
    /// Every address that is or was to be tried, in order.
    pub(super) jobs: Vec<Job>,
    /// For each identity that is taken care of, its other spellings. They are tried if the first is not found.
    claims: HashMap<String, Vec<Job>>,
    pub(super) reached_max_pages: bool,
    too_deep: Vec<String>,
}

impl<'a> Frontier<'a> {
    pub(super) fn new(settings: &'a Settings) -> Self {
        Self { settings, jobs: Vec::new(), claims: HashMap::new(), reached_max_pages: false, too_deep: Vec::new() }
    }

    pub(super) fn offer(&mut self, job: Job) {
        let identity = address::identity(&job.url);
        if let Some(spellings) = self.claims.get_mut(&identity) {
            spellings.push(job);
        } else if job.depth > self.settings.max_depth {
            // Claimed all the same, so that no sitemap brings in what the depth left out.
            self.claim(identity.clone());
            self.too_deep.push(identity);
        } else if self.is_full() {
            self.reached_max_pages = true;
        } else {
            self.claim(identity);
            self.jobs.push(job);
        }
    }

    /// Notes that a page needs no request of its own.
    pub(super) fn claim(&mut self, identity: String) {
        self.claims.entry(identity).or_default();
    }

    pub(super) fn is_claimed(&self, identity: &str) -> bool {
        self.claims.contains_key(identity)
    }

    /// Gives the other spellings of an address that was not found their turn.
    pub(super) fn release(&mut self, url: &Url) {
        let spellings = self.claims.remove(&address::identity(url)).unwrap_or_default();
        spellings.into_iter().filter(|job| job.url != *url).for_each(|job| self.offer(job));
    }

    pub(super) fn is_full(&self) -> bool {
        self.jobs.len() >= self.settings.max_pages.get()
    }

    /// The identities of the links that were too deep to follow.
    pub(super) fn too_deep(&self) -> &[String] {
        &self.too_deep
    }
}
