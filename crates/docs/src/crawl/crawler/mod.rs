//! Fetches a site's pages side by side, and takes them in in a fixed order.

mod address;
mod client;
mod frontier;
mod harvest;
mod ledger;
mod listings;
mod report;
mod robots;
mod scope;
mod visit;
mod walls;

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread;

use client::Client;
use forge_base::Problem;
use frontier::Job;
use harvest::Harvest;
use jiff::Timestamp;
use scope::Scope;
use url::Url;
use visit::{Visit, Visitor};

use crate::crawl::settings::Settings;
use crate::okf::{Edition, Mirror, Output, WebPage};
use crate::{Progress, Result, Stage};

pub(crate) use address::start_address;
pub use client::Access;
pub(crate) use ledger::{Ledger, PreviousCrawl};
pub use report::{Miss, Report};

/// For a thread that converts pages: as much as the main thread has.
pub(crate) const STACK_BYTES: usize = 8 << 20;
const MAX_CONCURRENCY: usize = 64;
/// How many visits each thread may finish while an earlier one is still awaited.
const LEAD: usize = 16;

pub struct Crawl<'a> {
    pub url: &'a str,
    pub settings: &'a Settings,
    pub access: &'a Access,
}

pub struct Crawled {
    /// In the order of the crawl. There is at least one.
    pub pages: Vec<WebPage>,
    pub report: Report,
    pub(crate) ledger: Ledger,
    /// The page that each identity leads to.
    numbers: HashMap<String, usize>,
}

impl Crawl<'_> {
    pub fn run(&self, progress: &dyn Fn(Progress)) -> Result<Crawled> {
        self.run_after(&PreviousCrawl::default(), progress)
    }

    /// Crawls, and writes the bundle. Without `now`, its timestamps are fixed.
    pub fn write(
        &self,
        output: &Output,
        title: &str,
        now: Option<Timestamp>,
        progress: &dyn Fn(Progress),
    ) -> Result<Crawled> {
        let mirror = Mirror::at(output)?;
        let crawled = self.run(progress)?;
        crawled.edition(&mirror, title, now).write(|_| Ok(()))?;
        Ok(crawled)
    }

    /// Takes the pages that have not changed, or fail for now, from the `earlier` crawl.
    pub(crate) fn run_after(&self, earlier: &PreviousCrawl, progress: &dyn Fn(Progress)) -> Result<Crawled> {
        match self.attempt(earlier, HashSet::new(), progress)? {
            (crawled, walls) if walls.is_empty() => Ok(crawled),
            // The pages behind those walls were not reached.
            (_, walls) => Ok(self.attempt(earlier, walls, progress)?.0),
        }
    }

    /// Takes the titles of walls, and returns those that it noticed too late.
    fn attempt(
        &self,
        earlier: &PreviousCrawl,
        walls: HashSet<String>,
        progress: &dyn Fn(Progress),
    ) -> Result<(Crawled, HashSet<String>)> {
        let start = start_address(self.url)?;
        let client = Client::new(self.access, self.settings);
        let visitor = Visitor { client: &client, earlier, converting_large: Mutex::default() };
        progress(Progress { stage: Stage::Crawling, done: 0, total: 1 });
        let first =
            visitor.visit(&start, true, &|next| !self.settings.same_origin || scope::is_same_site(&start, next));
        let scope = match &first.outcome {
            Ok(arrival) => Scope::new(&start, &arrival.url, self.settings),
            Err(miss) => return Err(miss.to_problem()),
        };
        let mut harvest = Harvest::new(&visitor, &scope, self.settings);
        harvest.walls.known = walls;
        let job = Job { url: start, depth: 0 };
        harvest.frontier.offer(job.clone());
        harvest.take(&job, first);

        let visit = |url: &Url| {
            let identity = address::identity(url);
            visitor.visit(url, true, &|next| scope.contains(next) || address::identity(next) == identity)
        };
        let (orders, queue) = mpsc::channel();
        let (deliver, visits) = mpsc::channel();
        let queue = Mutex::new(queue);
        let threads = self.settings.concurrency.get().min(MAX_CONCURRENCY);
        thread::scope(|scope| {
            // Owned here, so that the threads end with this closure.
            let mut dispatch = Dispatch { orders, visits, sent: 1, done: 1, lead: LEAD * threads };
            for _ in 0..threads {
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
                    std::iter::from_fn(next).try_for_each(|(number, url)| deliver.send((number, visit(&url))).ok())
                })?;
            }
            dispatch.drain(&mut harvest, progress);
            harvest.take_listings();
            dispatch.drain(&mut harvest, progress);
            harvest.take_twins();
            dispatch.drain(&mut harvest, progress);
            Ok::<_, Problem>(())
        })?;

        let walls = std::mem::take(&mut harvest.walls).found_late();
        let crawled = harvest.finish();
        match crawled.report.failed.first() {
            _ if crawled.report.fetched > 0 => Ok((crawled, walls)),
            Some(miss) => Err(miss.to_problem()),
            None => Err(Problem::new(format!("no page that `{}` leads to could be kept", job.url))
                .with_hint("`--include` and `--exclude` are matched against the whole address, as in `**/docs/**`")),
        }
    }
}

/// Hands the frontier's jobs to the threads, and their visits to the harvest.
struct Dispatch {
    orders: Sender<(usize, Url)>,
    visits: Receiver<(usize, Visit)>,
    sent: usize,
    done: usize,
    lead: usize,
}

impl Dispatch {
    fn drain(&mut self, harvest: &mut Harvest<'_>, progress: &dyn Fn(Progress)) {
        let mut early = HashMap::new();
        while let Some(job) = harvest.frontier.jobs.get(self.done).cloned() {
            let jobs = &harvest.frontier.jobs;
            progress(Progress { stage: Stage::Crawling, done: self.done, total: jobs.len() });
            while self.sent < jobs.len().min(self.done + self.lead) {
                self.orders.send((self.sent, jobs[self.sent].url.clone())).expect("the queue outlives the crawl");
                self.sent += 1;
            }
            let visit = loop {
                match early.remove(&self.done) {
                    Some(visit) => break visit,
                    None => early.extend(self.visits.recv()),
                }
            };
            harvest.take(&job, visit);
            self.done += 1;
        }
    }
}

impl Crawled {
    /// The bundle of these pages. Without `now`, their timestamps are fixed.
    pub(crate) fn edition<'a>(&self, mirror: &Mirror<'a>, title: &str, now: Option<Timestamp>) -> Edition<'a> {
        let find = |url: &Url| {
            let url = address::normal(url.clone())?;
            std::iter::once(address::identity(&url))
                .chain(address::twins(&url))
                .find_map(|it| self.numbers.get(&it).copied())
        };
        mirror.edition(title, &self.pages, &find, &self.report.gaps(), now)
    }
}
