//! Runs work on threads while R's own thread shows progress and watches for an interrupt.

use std::panic::resume_unwind;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use extendr_api::prelude::*;
use monitor::{Cancelled, Monitor};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::failure::{Failure, Outcome};

const POLL: Duration = Duration::from_millis(100);

/// How R wants a computation run. Made by `rust_job()`.
#[derive(TryFromList)]
pub struct Job {
    threads: usize,
    /// Takes the finished fraction. It fails when the user has interrupted.
    tick: Function,
}

impl Job {
    /// Runs `work`, which must not touch R, on a pool of its own.
    pub fn run<T: Send, E: Send + Into<Failure>>(
        &self,
        work: impl FnOnce(&Monitor) -> std::result::Result<T, E> + Send,
    ) -> Outcome<T> {
        let (pool, monitor) = (self.pool()?, &Monitor::default());
        let (running, finished) = mpsc::channel();
        thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let _running = running;
                pool.install(|| work(monitor))
            });
            let watched = self.watch(&finished, monitor);
            let result = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
            watched?;
            result.map_err(Into::into)
        })
    }

    /// For one long library call that cannot be told to stop. After an interrupt it is left to
    /// finish on its own, which is why it must own its data.
    pub fn run_abandonable<T: Send + 'static, E: Send + Into<Failure> + 'static>(
        &self,
        work: impl FnOnce() -> std::result::Result<T, E> + Send + 'static,
    ) -> Outcome<T> {
        let pool = self.pool()?;
        let (running, finished) = mpsc::channel();
        let worker = thread::spawn(move || {
            let _running = running;
            pool.install(work)
        });
        self.watch(&finished, &Monitor::default())?;
        worker.join().unwrap_or_else(|panic| resume_unwind(panic)).map_err(Into::into)
    }

    /// A pool per call, because a forked R inherits a global pool without its threads.
    fn pool(&self) -> Outcome<ThreadPool> {
        faer::set_global_parallelism(faer::Par::Seq);
        let builder = ThreadPoolBuilder::new().num_threads(self.threads).stack_size(16 << 20);
        builder.build().map_err(|error| {
            Failure::new("threads", format!("Cannot start {} threads: {error}.", self.threads))
        })
    }

    /// Waits until the worker drops its end of the channel, or the user interrupts.
    fn watch(
        &self,
        finished: &Receiver<()>,
        monitor: &Monitor,
    ) -> std::result::Result<(), Cancelled> {
        while finished.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            if self.tick.call(pairlist!(monitor.fraction())).is_err() {
                monitor.cancel();
                return Err(Cancelled);
            }
        }
        Ok(())
    }
}
