//! What may watch a run from inside the sandbox, besides the helper.

use super::memory_watch::MemoryWatch;
use super::sampling::Sampling;
use crate::sandbox::Job;

/// An ordinary run has neither.
#[derive(Clone, Copy, Default)]
pub struct Observers<'a> {
    pub memory: Option<&'a MemoryWatch>,
    pub sampling: Option<&'a Sampling>,
}

impl Observers<'_> {
    pub fn equip(self, job: &mut Job<'_>) {
        self.memory.iter().for_each(|watch| watch.equip(job));
        self.sampling.iter().for_each(|sampling| sampling.equip(job));
    }
}
