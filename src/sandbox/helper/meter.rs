//! Turns samples of a run, and the kernel's totals at its end, into its usage.

use std::time::Duration;

use super::host::Sample;
use crate::sandbox::{Exit, Limits, Stop};

#[derive(Default)]
pub struct Meter {
    /// Of the processes that the helper has reaped.
    reaped: Duration,
    sampled: Duration,
    pub memory: u64,
    /// The memory and the stack at the largest sample.
    largest: (u64, u64),
    stack: u64,
}

impl Meter {
    pub fn add_sample(&mut self, sample: &Sample) {
        self.sampled = self.sampled.max(self.reaped + sample.cpu).max(sample.cpu_seen);
        self.memory = self.memory.max(sample.memory);
        self.largest = self.largest.max((sample.memory, sample.stack));
        self.stack = self.stack.max(sample.stack);
    }

    pub fn add_reaped(&mut self, usage: &libc::rusage) {
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        self.reaped += time(usage.ru_utime) + time(usage.ru_stime);
        let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
        self.memory = self.memory.max(usage.ru_maxrss as u64 * unit);
    }

    pub fn cpu(&self) -> Duration {
        self.reaped.max(self.sampled)
    }

    pub fn excess(&self, limits: &Limits) -> Option<Stop> {
        if self.memory > limits.memory {
            Some(Stop::Memory)
        } else {
            (self.cpu() > limits.cpu).then_some(Stop::Cpu)
        }
    }

    /// A runaway recursion either passes the memory limit or faults at the stack's, which is about
    /// the same size. Both can come before the first sample.
    pub fn stack_exhausted(&self, exit: Exit, limits: &Limits, stack_limit: u64) -> bool {
        let (memory, stack) = self.largest;
        let telling = memory >= (stack_limit / 8).max(4 << 20);
        let mostly_stack = telling && stack >= memory / 2;
        let near = |bytes| bytes >= stack_limit / 10 * 9;
        let faulted = matches!(exit, Exit::Signal(libc::SIGSEGV | libc::SIGBUS));
        // Rust's handler turns the fault into an abort.
        let crashed = faulted || exit == Exit::Signal(libc::SIGABRT);
        (mostly_stack && self.memory > limits.memory)
            || (crashed && (near(self.stack) || (mostly_stack && near(self.memory))))
            || (faulted && !telling && near(self.memory) && self.memory <= stack_limit + (8 << 20))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::MIB;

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
            let mut meter = Meter { memory: peak * MIB, ..Meter::default() };
            meter.add_sample(&Sample {
                memory: memory * MIB,
                stack: stack * MIB,
                ..Sample::default()
            });
            assert_eq!(meter.stack_exhausted(exit, &limits, limits.memory), blamed, "{row:?}");
        }
    }
}
