//! Finds the output that a program has printed but not flushed, where its runtime does not flush
//! before a read: Rust's `print!`, and `std::cout` once it is untied from `std::cin`.
//!
//! Each keeps the bounds of its buffer in static memory, where they are found by their size. What
//! is found is only a claim, which the judge believes if the output goes on with that very text.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use super::procfs::Stat;
use crate::sandbox::HeldText;
use crate::sandbox::sys::Pid;

const RUST_CAPACITY: u64 = 1024;
const LIBSTDCXX_CAPACITY: u64 = 8191;
/// A buffer's bounds are three words.
const BOUNDS_BYTES: usize = 24;
/// Only the start of each static area is searched, since a program's own arrays may be large.
const SEARCHED_BYTES: u64 = 64 << 10;
const MAX_AREAS: usize = 32;
const MAX_CANDIDATES: usize = 8;
/// The search is made at this many first reads, and then ever more seldom.
const EAGER_READS: u64 = 4;

#[derive(Default)]
pub struct Buffers {
    reads: u64,
    found: Option<Candidates>,
}

/// The addresses in the memory of one process that look like a buffer's bounds.
struct Candidates {
    pid: Pid,
    memory: File,
    addresses: Vec<u64>,
}

impl Buffers {
    /// What `reader` holds back as it reads.
    pub fn held(&mut self, reader: Pid) -> Option<HeldText> {
        self.reads += 1;
        let held = self.look(reader);
        if held.is_some() || !(self.reads <= EAGER_READS || self.reads.is_power_of_two()) {
            return held;
        }
        self.found = search(reader).or(self.found.take());
        self.look(reader)
    }

    fn look(&self, reader: Pid) -> Option<HeldText> {
        let Candidates { memory, addresses, .. } =
            self.found.as_ref().filter(|it| it.pid == reader)?;
        addresses.iter().find_map(|&address| {
            let mut bounds = [0; BOUNDS_BYTES];
            memory.read_exact_at(&mut bounds, address).ok()?;
            let (start, length) = content(&bounds).filter(|&(_, length)| length > 0)?;
            let mut end = [0; HeldText::END_BYTES];
            let end = &mut end[..HeldText::END_BYTES.min(length as usize)];
            memory.read_exact_at(end, start + length - end.len() as u64).ok()?;
            let is_text =
                end.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace());
            is_text.then(|| HeldText::new(length, end))
        })
    }
}

/// The address and the length of a buffer's content, if these three words are its bounds.
fn content(bounds: &[u8]) -> Option<(u64, u64)> {
    let is_address = |word: u64| (1 << 16..1 << 56).contains(&word) && word.is_multiple_of(8);
    let word = |index: usize| u64::from_ne_bytes(bounds.as_chunks().0[index]);
    let (start, length, capacity) = match (word(0), word(1), word(2)) {
        // The fields of a `Vec` have come in both orders.
        (RUST_CAPACITY, start, length) | (start, RUST_CAPACITY, length) => {
            (start, length, RUST_CAPACITY)
        }
        (start, next, end) if end.wrapping_sub(start) == LIBSTDCXX_CAPACITY => {
            (start, next.wrapping_sub(start), LIBSTDCXX_CAPACITY)
        }
        _ => return None,
    };
    (is_address(start) && length <= capacity).then_some((start, length))
}

fn search(pid: Pid) -> Option<Candidates> {
    Stat::of(pid).filter(|process| process.threads == 1)?;
    let memory = File::open(format!("/proc/{pid}/mem")).ok()?;
    let maps = fs::read(format!("/proc/{pid}/maps")).ok()?;
    let mut addresses = Vec::new();
    for (start, end) in static_areas(&String::from_utf8_lossy(&maps)).take(MAX_AREAS) {
        let mut area = vec![0; (end - start).min(SEARCHED_BYTES) as usize];
        let length = memory.read_at(&mut area, start).unwrap_or(0);
        let offsets = (0..length.saturating_sub(BOUNDS_BYTES - 1)).step_by(8);
        let found = offsets.filter(|&at| content(&area[at..at + BOUNDS_BYTES]).is_some());
        addresses.extend(found.map(|at| start + at as u64));
    }
    addresses.truncate(MAX_CANDIDATES);
    Some(Candidates { pid, memory, addresses })
}

/// The writable data of the executable and of libstdc++, each with the zeroed data that follows it.
fn static_areas(maps: &str) -> impl Iterator<Item = (u64, u64)> {
    let (mut executable, mut wanted_end) = (None, None);
    maps.lines().filter_map(move |line| {
        let fields: Vec<_> = line.split_whitespace().collect();
        let (start, end) = fields.first()?.split_once('-')?;
        let [start, end] = [start, end].map(|it| u64::from_str_radix(it, 16).unwrap_or(0));
        let is_wanted = match fields.get(5) {
            Some(&file) => *executable.get_or_insert(file) == file || line.contains("/libstdc++"),
            None => wanted_end.take() == Some(start),
        };
        wanted_end = Some(end).filter(|_| is_wanted && fields.len() > 5);
        (is_wanted && fields.get(1) == Some(&"rw-p")).then_some((start, end))
    })
}
