//! A server's calls, run in order on one thread. Those that arrive during a commit share the next one, so many writers
//! pay for one sync of the disk.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{OnceLock, mpsc};
use std::time::{Duration, Instant};

use forge_store::Home;

use crate::{Access, Error, Hub, Result, Transaction};

const MAX_BATCH: usize = 256;
/// A write waits for others as long as the last commit took, and at most this.
const MAX_PATIENCE: Duration = Duration::from_millis(10);

/// It starts its thread, and opens the store, with the first call.
pub struct Queue {
    home: Home,
    jobs: OnceLock<mpsc::Sender<Box<dyn Job>>>,
}

impl Queue {
    pub fn new(home: Home) -> Self {
        Self { home, jobs: OnceLock::new() }
    }

    /// Runs `work` all or nothing, and gives `done` its result once that is on disk.
    pub fn submit<T: Send + 'static>(&self, access: Access, work: Work<T>, done: Box<dyn FnOnce(Result<T>) + Send>) {
        let jobs = self.jobs.get_or_init(|| {
            let ((sender, receiver), home) = (mpsc::channel(), self.home.clone());
            std::thread::spawn(move || serve(&home, &receiver));
            sender
        });
        if let Err(mpsc::SendError(job)) = jobs.send(Box::new(Call { access, work: Some(work), done, result: None })) {
            job.finish(&Err(Error::Bug));
        }
    }
}

trait Job: Send {
    fn access(&self) -> Access;
    /// Returns whether its changes are to be kept.
    fn run(&mut self, store: &Transaction<'_>) -> bool;
    fn finish(self: Box<Self>, committed: &Result<()>);
}

type Work<T> = Box<dyn FnOnce(&Transaction<'_>) -> Result<T> + Send>;

struct Call<T> {
    access: Access,
    work: Option<Work<T>>,
    done: Box<dyn FnOnce(Result<T>) + Send>,
    result: Option<Result<T>>,
}

impl<T: Send> Job for Call<T> {
    fn access(&self) -> Access {
        self.access
    }

    fn run(&mut self, store: &Transaction<'_>) -> bool {
        self.result = self.work.take().and_then(|work| catch_unwind(AssertUnwindSafe(|| work(store))).ok());
        matches!(self.result, Some(Ok(_)))
    }

    fn finish(self: Box<Self>, committed: &Result<()>) {
        (self.done)(committed.clone().and(self.result.unwrap_or(Err(Error::Bug))));
    }
}

type Batch = Vec<Box<dyn Job>>;

fn serve(home: &Home, jobs: &mpsc::Receiver<Box<dyn Job>>) {
    let (mut opened, mut batch) = (None, Batch::new());
    let (mut writers, mut patience_ends) = (0, Instant::now());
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
        let hub = opened.take().map_or_else(|| Hub::open(home), Ok);
        let committed = hub.and_then(|hub| run(opened.insert(hub), &mut batch));
        let done = std::mem::replace(&mut batch, jobs.try_iter().take(MAX_BATCH).collect());
        if writes(&done) > 0 {
            writers = writes(&done) + writes(&batch);
            patience_ends = Instant::now() + started.elapsed().min(MAX_PATIENCE);
        }
        done.into_iter().for_each(|job| job.finish(&committed));
    }
}

fn writes(batch: &Batch) -> usize {
    batch.iter().filter(|job| job.access() == Access::Write).count()
}

fn run(hub: &Hub, batch: &mut Batch) -> Result<()> {
    let access = batch.iter().map(|job| job.access()).max().unwrap_or(Access::Read);
    hub.transact(access, |store| {
        for job in batch {
            store.execute("SAVEPOINT job", &[])?;
            if !job.run(store) {
                // A full disk can end the whole transaction, and then the batch fails with it.
                let ended = |_| Error::Store("the write was rolled back".to_owned());
                store.execute("ROLLBACK TO job", &[]).map_err(ended)?;
            }
            store.execute("RELEASE job", &[])?;
        }
        Ok(())
    })
}
