//! Progress and cancellation, shared between long work and whoever watches it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// The work was asked to stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("The computation was interrupted.")]
pub struct Cancelled;

/// Counts finished work and carries a request to stop.
#[derive(Debug, Default)]
pub struct Monitor {
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Monitor {
    /// Begins a stage of `total` steps.
    pub fn start(&self, total: usize) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    /// Records finished steps, and fails if the work should stop.
    pub fn advance(&self, steps: usize) -> Result<(), Cancelled> {
        self.done.fetch_add(steps, Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The finished share of the current stage.
    pub fn fraction(&self) -> f64 {
        let total = self.total.load(Relaxed).max(1);
        self.done.load(Relaxed).min(total) as f64 / total as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_steps_until_cancelled() {
        let monitor = Monitor::default();
        monitor.start(4);
        assert_eq!(monitor.advance(1), Ok(()));
        assert_eq!(monitor.fraction(), 0.25);
        monitor.cancel();
        assert_eq!(monitor.advance(1), Err(Cancelled));
    }
}
