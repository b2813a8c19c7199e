//! Calls that run in order on one thread. Those that arrive during a commit share the next one, so many writers pay for
//! one sync of the disk.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use forge_store::Home;
use tokio::sync::oneshot;

use crate::error::{Error, Result};
use crate::store::Hub;
use crate::transaction::{Access, Transaction};

const MAX_BATCH: usize = 256;
/// A write waits for others as long as the last commit took, and at most this.
const MAX_PATIENCE: Duration = Duration::from_millis(10);

/// It opens the store with the first call.
pub struct Queue(mpsc::Sender<Job>);

/// Returns whether its changes are to be kept.
type Step = Box<dyn FnOnce(&Transaction<'_>) -> bool + Send>;

struct Job {
    access: Access,
    step: Step,
    on_commit: oneshot::Sender<Result<()>>,
}

impl Queue {
    pub fn new(home: Home) -> Self {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || serve(&home, &receiver));
        Self(sender)
    }

    /// Runs `work` all or nothing, after every call that came before it. Its result comes once that is on disk.
    pub fn run<T: Send + 'static>(
        &self,
        access: Access,
        work: impl FnOnce(&Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> impl Future<Output = Result<T>> {
        let (on_result, result) = oneshot::channel();
        let step: Step = Box::new(move |store| {
            let result = work(store);
            let is_kept = result.is_ok();
            let _ = on_result.send(result);
            is_kept
        });
        let (on_commit, committed) = oneshot::channel();
        let _ = self.0.send(Job { access, step, on_commit });
        async {
            committed.await.map_err(|_| Error::bug())??;
            result.await.map_err(|_| Error::bug())?
        }
    }
}

fn serve(home: &Home, jobs: &mpsc::Receiver<Job>) {
    let mut opened = None;
    let mut batch = Vec::new();
    let mut writers = 0;
    let mut patience_ends = Instant::now();
    loop {
        if batch.is_empty() {
            let Ok(job) = jobs.recv() else { return };
            batch.push(job);
        }
        // Writers that were just answered may be back at once. Left alone, they would split into two groups that take
        // turns, and need twice the syncs. A lone writer never waits here.
        while (1..writers).contains(&writes(&batch)) && batch.len() < MAX_BATCH {
            let Ok(job) = jobs.recv_timeout(patience_ends.saturating_duration_since(Instant::now())) else { break };
            batch.push(job);
        }
        batch.extend(jobs.try_iter().take(MAX_BATCH));

        let started = Instant::now();
        let written = writes(&batch);
        let access = if written > 0 { Access::Write } else { Access::Read };
        let (steps, waiting): (Vec<_>, Vec<_>) = batch.drain(..).map(|job| (job.step, job.on_commit)).unzip();
        let hub = opened.take().map_or_else(|| Hub::open(home), Ok);
        let committed = hub.and_then(|hub| opened.insert(hub).transact(access, |store| run_each(store, steps)));
        batch.extend(jobs.try_iter().take(MAX_BATCH));
        if written > 0 {
            writers = written + writes(&batch);
            patience_ends = Instant::now() + started.elapsed().min(MAX_PATIENCE);
        }
        for on_commit in waiting {
            let _ = on_commit.send(committed.clone());
        }
    }
}

fn writes(batch: &[Job]) -> usize {
    batch.iter().filter(|job| job.access == Access::Write).count()
}

fn run_each(store: &Transaction<'_>, steps: Vec<Step>) -> Result<()> {
    for step in steps {
        store.execute("SAVEPOINT job", &[])?;
        if !catch_unwind(AssertUnwindSafe(|| step(store))).unwrap_or(false) {
            // A full disk can end the whole transaction, and then the batch fails with it.
            store.execute("ROLLBACK TO job", &[]).map_err(|_| Error::Store("the write was rolled back".to_owned()))?;
        }
        store.execute("RELEASE job", &[])?;
    }
    Ok(())
}
