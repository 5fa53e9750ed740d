//! The same work on many cases, spread over the workers.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// One result for each of `items`, in their order.
pub fn map<T: Sync, R: Send + Sync>(
    jobs: usize,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let worker = || {
        loop {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(at) else { return };
            results[at].get_or_init(|| work(item));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(items.len()) {
            // With fewer threads than were asked for, the work is only slower.
            let _ = std::thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
