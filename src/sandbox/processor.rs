//! Keeps a judge's thread and its helper on one processor while a run is young.
//!
//! They take turns, and the scheduler would put each on an idle processor. Waking one costs more
//! than the rest of a tiny run's overhead, above all in a virtual machine. A program is never held.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[cfg(target_os = "linux")]
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// Notices when runs come one at a time. Runs side by side leave no processor idle, and a hold
/// would only keep the scheduler from spreading them.
#[derive(Default)]
pub struct Traffic {
    running: AtomicUsize,
    alone_in_a_row: AtomicUsize,
}

impl Traffic {
    /// Counts a run until [`Traffic::leave`]. Returns whether it and the last few were alone.
    pub fn enter(&self) -> bool {
        if self.running.fetch_add(1, Relaxed) > 0 {
            self.alone_in_a_row.store(0, Relaxed);
            return false;
        }
        self.alone_in_a_row.fetch_add(1, Relaxed) >= 8
    }

    pub fn leave(&self) {
        self.running.fetch_sub(1, Relaxed);
    }
}

/// Holds the calling thread to one processor until it is dropped.
pub struct Hold {
    #[cfg(target_os = "linux")]
    pub processor: usize,
    /// Where the thread may otherwise run.
    #[cfg(target_os = "linux")]
    pub allowed: CpuSet,
}

#[cfg(target_os = "linux")]
impl Hold {
    pub fn current_processor() -> Option<usize> {
        Some(sched_getcpu()).filter(|&processor| processor < CpuSet::MAX_CPU)
    }

    pub fn to(processor: usize) -> Option<Self> {
        let allowed = sched_getaffinity(None).ok().filter(|allowed| allowed.is_set(processor))?;
        let mut only = CpuSet::new();
        only.set(processor);
        sched_setaffinity(None, &only).ok().map(|()| Self { processor, allowed })
    }
}

#[cfg(target_os = "linux")]
impl Drop for Hold {
    fn drop(&mut self) {
        let _ = sched_setaffinity(None, &self.allowed);
    }
}

#[cfg(not(target_os = "linux"))]
impl Hold {
    pub fn current_processor() -> Option<usize> {
        None
    }

    pub fn to(_processor: usize) -> Option<Self> {
        None
    }
}
