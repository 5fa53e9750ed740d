//! Times contenders in turn, so that a change in the machine's load falls on all alike.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::rig::Rig;

#[derive(Clone, Copy)]
pub struct Measured {
    pub time: Duration,
    /// Peak resident bytes of the largest process, which is never less than this benchmark's own.
    pub memory: Option<u64>,
}

/// Runs a command to its end. A figure counts only if the command did what was expected of it.
pub fn command(rig: &Rig, mut command: Command, exit: i32) -> Measured {
    let began = Instant::now();
    let mut child = command.spawn().unwrap();
    let ended = child.wait4().unwrap();
    let time = began.elapsed();
    assert_eq!(ended.status.code(), Some(exit), "{command:?}\n{}", rig.read("log"));
    Measured { time, memory: Some(ended.rusage.maxrss) }
}

/// Has `threads` threads do `work` on each number below `count`.
pub fn each(count: usize, threads: usize, work: impl Fn(usize) + Sync) -> Measured {
    let (began, next) = (Instant::now(), AtomicUsize::new(0));
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&number| number < count);
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| std::iter::from_fn(take).for_each(&work));
        }
    });
    Measured { time: began.elapsed(), memory: None }
}

/// Each contender's median time, and its greatest memory.
pub fn race<const N: usize>(
    rounds: usize,
    contenders: [&dyn Fn() -> Measured; N],
) -> [Measured; N] {
    let mut samples = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (samples, contender) in samples.iter_mut().zip(contenders) {
            samples.push(contender());
        }
    }
    samples.map(|mut samples| {
        samples.sort_by_key(|sample| sample.time);
        let memory = samples.iter().filter_map(|sample| sample.memory).max();
        Measured { time: samples[samples.len() / 2].time, memory }
    })
}
