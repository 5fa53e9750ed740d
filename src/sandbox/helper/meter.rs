//! Turns samples of a run, and the kernel's totals at its end, into its usage.

use std::time::Duration;

use super::backend::Sample;
use crate::sandbox::{Exit, Limits, Stop};
use crate::units::MIB;

/// A smaller sample is mostly the runtime's own start-up, and says nothing of the stack's share.
const MIN_LARGE_SAMPLE: u64 = 4 * MIB;
/// How much memory besides its stack a program that only recurses is taken to use, at most.
const MAX_BESIDES_STACK: u64 = 8 * MIB;

#[derive(Default)]
pub struct Meter {
    /// The time of the processes that the helper has reaped.
    reaped_cpu: Duration,
    sampled_cpu: Duration,
    pub excused_cpu: Duration,
    pub peak_memory: u64,
    /// The memory and the stack at the largest sample.
    largest_sample: (u64, u64),
    peak_stack: u64,
}

impl Meter {
    pub fn add_sample(&mut self, sample: &Sample) {
        self.sampled_cpu = self.sampled_cpu.max(self.reaped_cpu + sample.cpu).max(sample.cpu_seen);
        self.peak_memory = self.peak_memory.max(sample.memory);
        self.largest_sample = self.largest_sample.max((sample.memory, sample.stack));
        self.peak_stack = self.peak_stack.max(sample.stack);
    }

    pub fn add_reaped(&mut self, usage: &libc::rusage) {
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        self.reaped_cpu += time(usage.ru_utime) + time(usage.ru_stime);
        let maxrss_unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
        self.peak_memory = self.peak_memory.max(usage.ru_maxrss as u64 * maxrss_unit);
    }

    pub fn cpu(&self) -> Duration {
        self.reaped_cpu.max(self.sampled_cpu).saturating_sub(self.excused_cpu)
    }

    pub fn exceeded_limit(&self, limits: &Limits) -> Option<Stop> {
        if self.peak_memory > limits.memory {
            Some(Stop::Memory)
        } else {
            (self.cpu() > limits.cpu).then_some(Stop::Cpu)
        }
    }

    /// Whether the stack took the memory. A runaway recursion either passes the memory limit or
    /// faults at the stack limit, which is about the same. Both can come before the first sample.
    pub fn stack_exhausted(&self, exit: Exit, limits: &Limits, stack_limit: u64) -> bool {
        let (memory, stack) = self.largest_sample;
        let sample_is_large = memory >= (stack_limit / 8).max(MIN_LARGE_SAMPLE);
        let mostly_stack = sample_is_large && stack >= memory / 2;
        let near_limit = |bytes| bytes >= stack_limit / 10 * 9;
        let faulted = matches!(exit, Exit::Signal(libc::SIGSEGV | libc::SIGBUS));
        // Rust's handler turns the fault into an abort.
        let crashed = faulted || exit == Exit::Signal(libc::SIGABRT);
        let passed_memory_limit = mostly_stack && self.peak_memory > limits.memory;
        let crashed_at_stack_limit = crashed
            && (near_limit(self.peak_stack) || (mostly_stack && near_limit(self.peak_memory)));
        let faulted_before_sample = faulted
            && !sample_is_large
            && near_limit(self.peak_memory)
            && self.peak_memory <= stack_limit + MAX_BESIDES_STACK;
        passed_memory_limit || crashed_at_stack_limit || faulted_before_sample
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stack_is_blamed_only_when_it_took_the_memory() {
        let (fault, killed) = (Exit::Signal(libc::SIGSEGV), Exit::Signal(libc::SIGKILL));
        // The last sample's memory and stack, the peak, the end, and whether the stack is blamed.
        let rows = [
            (240, 239, 257, fault, true),
            (257, 255, 257, killed, true),
            (0, 0, 257, fault, true),
            (20, 250, 21, fault, true),
            (260, 0, 260, killed, false),
            (250, 0, 255, fault, false),
            (100, 99, 100, fault, false),
            (200, 199, 200, Exit::Code(0), false),
            (0, 0, 1, fault, false),
        ];
        let time = Duration::from_secs(1);
        let limits = Limits { cpu: time, wall: time, memory: 256 * MIB, output: 0, disk: 0 };
        for row @ (memory, stack, peak, exit, blamed) in rows {
            let mut meter = Meter { peak_memory: peak * MIB, ..Meter::default() };
            let sample = Sample { memory: memory * MIB, stack: stack * MIB, ..Sample::default() };
            meter.add_sample(&sample);
            assert_eq!(meter.stack_exhausted(exit, &limits, limits.memory), blamed, "{row:?}");
        }
    }
}
