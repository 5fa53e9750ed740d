//! Types a program's input a piece at a time, and notes what it had printed when it asked for each.
//!
//! Both streams are pipes. Seccomp stops the program at each read, and the helper then takes all
//! output so far, and puts the next piece in the pipe. So nothing here depends on timing. A real
//! terminal would make runtimes echo, colour and edit lines, and does not tell when it is read.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::time::{Duration, Instant};

use super::bpf::Action::Notify;
use super::bpf::Condition::{Always, Is};
use super::bpf::Rule;
use super::held_output::Buffers;
use super::notification::{Notification, Response};
use super::procfs::{self, Stat};
use crate::sandbox::helper::backend::Excused;
use crate::sandbox::protocol::WATCHED_DESCRIPTORS;
use crate::sandbox::{InputRequest, Typing, sys};

const READS: [libc::c_long; 4] = [libc::SYS_read, libc::SYS_readv, libc::SYS_splice, libc::SYS_tee];
const STATS: [libc::c_long; 2] = [libc::SYS_fstat, libc::SYS_newfstatat];
const WAITS: &[libc::c_long] = &[
    libc::SYS_ppoll,
    libc::SYS_pselect6,
    libc::SYS_epoll_pwait,
    libc::SYS_epoll_pwait2,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_poll,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_select,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_epoll_wait,
];

/// The streams claim this block size, which glibc takes for its buffers. Its reads then stand out.
const BLOCK_BYTES: u64 = 4093;
/// A read of one of these sizes fills a library's buffer, and is repeated until there is enough.
const BUFFER_SIZES: [u64; 4] = [BLOCK_BYTES, 4096, 8191, 8192];
const USUAL_PIPE_BYTES: u64 = 64 << 10;
const MAX_PIECE_BYTES: u64 = 1 << 20;
/// After this many pieces in a row that nothing could have asked for, reads get all they can take.
const MAX_UNASKED_PIECES: u64 = 10_000;
/// The end of an input is always typed in pieces, since a question often follows a long list.
const TYPED_TAIL_BYTES: u64 = 4096;
const MAX_REQUESTS: usize = 1 << 20;
/// The processor time that a program is given back for each watched call and each word it prints.
const MIN_CALL_COST: Duration = Duration::from_micros(5);
const MAX_CALL_COST: Duration = Duration::from_micros(40);

/// The calls of which a terminal must be told.
pub fn rules() -> impl Iterator<Item = Rule> {
    let reads = READS.map(|call| (call, Is(0, -WATCHED_DESCRIPTORS, &[0]), Notify));
    let stats = STATS.map(|call| (call, Is(0, !1, &[0]), Notify));
    reads.into_iter().chain(stats).chain(WAITS.iter().map(|&call| (call, Always, Notify)))
}

/// The helper's side of one run's stdin and stdout.
pub struct Terminal {
    input: File,
    input_bytes: u64,
    /// The writing end of stdin, until the program has been told that the input has ended.
    keys: Option<PipeWriter>,
    unread: PipeReader,
    /// How much of the input has gone into the pipe, and where the piece being typed ends.
    typed: u64,
    piece_end: u64,
    unasked_pieces: u64,
    has_read_end: bool,
    screen: PipeReader,
    judge: File,
    printed: u64,
    output_limit: u64,
    /// Whether something that could be a prompt has been printed since the last piece.
    may_have_asked: bool,
    /// The device and the inode of stdin and of stdout.
    identities: [(u64, u64); 2],
    buffers: Buffers,
    requests: Vec<InputRequest>,
    calls: u64,
    max_calls: u64,
    /// How long the helper has waited for the judge, and its `helper_times` before the run.
    blocked: Duration,
    times_before: [Duration; 2],
}

impl Terminal {
    /// Returns the program's stdin and stdout too. Its output is passed on to `judge`.
    pub fn new(
        [input, judge]: [OwnedFd; 2],
        output_limit: u64,
        expected_words: u64,
    ) -> io::Result<(Self, [OwnedFd; 2])> {
        const START_UP_CALLS: u64 = 2000;
        let input = File::from(input);
        let input_bytes = input.metadata()?.len();
        let (unread, keys) = io::pipe()?;
        rustix::io::ioctl_fionbio(&keys, true)?;
        if input_bytes > USUAL_PIPE_BYTES {
            let _ = rustix::pipe::fcntl_setpipe_size(&keys, MAX_PIECE_BYTES as usize);
        }
        let (screen, stdout) = sys::pipe_with_nonblocking_reader()?;
        let identities = [sys::identity(&unread)?, sys::identity(&screen)?];
        let streams = [unread.try_clone()?.into(), stdout.into()];
        let terminal = Self {
            input,
            input_bytes,
            keys: Some(keys),
            unread,
            typed: 0,
            piece_end: 0,
            unasked_pieces: 0,
            has_read_end: false,
            screen,
            judge: judge.into(),
            printed: 0,
            output_limit,
            may_have_asked: false,
            identities,
            buffers: Buffers::default(),
            requests: Vec::new(),
            calls: 0,
            // A program that loops for ever must not earn time for ever.
            max_calls: START_UP_CALLS + 2 * input_bytes + expected_words,
            blocked: Duration::ZERO,
            times_before: helper_times(),
        };
        Ok((terminal, streams))
    }

    pub fn screen(&self) -> BorrowedFd<'_> {
        self.screen.as_fd()
    }

    /// Passes on all output so far, up to one byte past the limit, at which the judge stops the run.
    pub fn relay(&mut self) {
        let mut buffer = [0; 16 << 10];
        // No more than is there now, so that a program which keeps printing is still sampled.
        let mut waiting = rustix::io::ioctl_fionread(&self.screen).unwrap_or(0);
        while waiting > 0 {
            let Ok(length @ 1..) = self.screen.read(&mut buffer) else { return };
            waiting = waiting.saturating_sub(length as u64);
            let room = self.output_limit.saturating_add(1) - self.printed;
            let text = &buffer[..room.min(length as u64) as usize];
            self.printed += text.len() as u64;
            self.calls += memchr::memchr2_iter(b' ', b'\n', text).count() as u64;
            if let Some(last) = text.trim_ascii_end().last() {
                self.may_have_asked = !last.is_ascii_digit();
            }
            let start = Instant::now();
            let _ = self.judge.write_all(text);
            self.blocked += start.elapsed();
        }
    }

    /// Passes on the last output, once the program has ended.
    pub fn finish(mut self) -> Typing {
        self.relay();
        Typing { taken: self.taken(), requests: self.requests }
    }

    /// The time that the run would not have taken with files for its streams.
    pub fn excused(&self) -> Excused {
        let calls = u32::try_from(self.calls.min(self.max_calls)).unwrap_or(u32::MAX);
        let [ran, waited] = helper_times();
        let (ran, waited) =
            (ran.saturating_sub(self.times_before[0]), waited.saturating_sub(self.times_before[1]));
        // The helper's own time shows what switching between the two costs on this machine now.
        let cpu = ran.clamp(MIN_CALL_COST * calls, MAX_CALL_COST * calls);
        Excused { cpu, wall: cpu + ran + waited + self.blocked }
    }

    /// The response to `call`, if that is one of the [`rules`].
    pub fn answer(&mut self, call: &Notification<'_>) -> Option<Response> {
        let mut response = Response::Proceed;
        if READS.contains(&call.number) {
            if self.stream_of(call) == Some(0) {
                self.serve_read(call);
            }
        } else if STATS.contains(&call.number) {
            response = self.pose_as_terminal(call).unwrap_or(response);
        } else if WAITS.contains(&call.number) {
            // One byte ends the wait. The read that follows decides how many more there are.
            if self.taken() == self.typed {
                self.type_up_to(self.typed + 1);
            }
        } else {
            return None;
        }
        self.calls += 1;
        Some(response)
    }

    /// Which of the two streams the call's descriptor is, if either. A shell may have replaced them.
    fn stream_of(&self, call: &Notification<'_>) -> Option<usize> {
        let file = fs::metadata(format!("/proc/{}/fd/{}", call.thread, call.int(0)));
        let Ok(file) = file else { return (call.int(0) == 0).then_some(0) };
        self.identities.iter().position(|&it| it == (file.dev(), file.ino()))
    }

    /// How much of the input the program has read.
    fn taken(&self) -> u64 {
        self.typed.saturating_sub(rustix::io::ioctl_fionread(&self.unread).unwrap_or(0))
    }

    fn serve_read(&mut self, call: &Notification<'_>) {
        self.relay();
        let taken = self.taken();
        let held = self.buffers.held(call.thread);
        let request = InputRequest { printed: self.printed, held, taken };
        // A read after the end of the input is no new request, nor one that a signal restarted.
        let last = self.requests.last();
        let is_new = last.is_none_or(|last| {
            last.taken < taken && (last.printed, last.held) != (request.printed, held)
        });
        if is_new && self.requests.len() < MAX_REQUESTS && !self.has_read_end {
            self.requests.push(request);
            self.may_have_asked |= held.is_some();
        }
        self.has_read_end |= taken == self.input_bytes;
        if taken >= self.piece_end {
            let has_asked = std::mem::take(&mut self.may_have_asked);
            self.unasked_pieces = if has_asked { 0 } else { self.unasked_pieces + 1 };
            let size = if call.number == libc::SYS_read { call.arguments[2] } else { u64::MAX };
            self.piece_end =
                taken + self.piece_length(taken, size, self.printed > 0 || held.is_some());
        }
        if self.typed < self.piece_end || taken == self.input_bytes {
            self.type_up_to(self.piece_end);
        }
    }

    /// How much to type from `start` for a read of `size` bytes.
    fn piece_length(&self, start: u64, size: u64, has_printed: bool) -> u64 {
        let rest = self.input_bytes - start;
        let is_buffered = BUFFER_SIZES.contains(&size);
        if self.unasked_pieces > MAX_UNASKED_PIECES && rest > TYPED_TAIL_BYTES {
            return (rest - TYPED_TAIL_BYTES).min(size.clamp(BLOCK_BYTES, MAX_PIECE_BYTES));
        } else if !is_buffered && !has_printed {
            // The program may take one read for the whole input, as it could from a file.
            return rest.min(size.clamp(BLOCK_BYTES, MAX_PIECE_BYTES));
        }
        let mut text = [0; BLOCK_BYTES as usize];
        let length = self.input.read_at(&mut text, start).unwrap_or(0);
        let line = &text[..memchr::memchr(b'\n', &text[..length]).map_or(length, |end| end + 1)];
        // Word by word, a prompt for the second value on a line is followed by a read of its own.
        (if is_buffered && has_printed { first_word(line) } else { line.len() }) as u64
    }

    /// Types the input up to `end`, as far as the pipe has room. With nothing left, it ends the input.
    fn type_up_to(&mut self, end: u64) {
        let Some(keys) = &mut self.keys else { return };
        let mut text = vec![0; end.saturating_sub(self.typed) as usize];
        match self.input.read_at(&mut text, self.typed) {
            Ok(length @ 1..) => self.typed += keys.write(&text[..length]).unwrap_or(0) as u64,
            _ => self.keys = None,
        }
    }

    /// Makes `fstat` describe a terminal, so that C's stdio prints a prompt before it reads. A
    /// runtime with threads has buffers of its own, and would read such a device ahead of need.
    fn pose_as_terminal(&self, call: &Notification<'_>) -> Option<Response> {
        const PSEUDO_TERMINAL: u32 = 136;
        let is_at = call.number == libc::SYS_newfstatat;
        let is_of_descriptor = !is_at || call.path(1).is_ok_and(|it| it.as_os_str().is_empty());
        let stream = self.stream_of(call).filter(|_| is_of_descriptor)?;
        Stat::of(call.thread).filter(|process| process.threads == 1)?;
        let pipe = [self.unread.as_raw_fd(), self.screen.as_raw_fd()][stream];
        let mut bytes = [0; size_of::<libc::stat>()];
        // SAFETY: zeroes are a valid `stat`, and `bytes` has room for one.
        unsafe {
            let mut stat: libc::stat = std::mem::zeroed();
            sys::check(libc::fstat(pipe, &mut stat)).ok()?;
            stat.st_mode = libc::S_IFCHR | 0o620;
            stat.st_rdev = libc::makedev(PSEUDO_TERMINAL, 0);
            stat.st_blksize = BLOCK_BYTES as _;
            // Some programs size their one read by this.
            stat.st_size = if stream == 0 { self.input_bytes as _ } else { 0 };
            bytes.as_mut_ptr().cast::<libc::stat>().write_unaligned(stat);
        }
        call.write(if is_at { 2 } else { 1 }, &bytes).ok().map(|()| Response::Done)
    }
}

/// The length of a line's first word and the white space around it.
fn first_word(line: &[u8]) -> usize {
    let rest = line.trim_ascii_start();
    let word = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
    line.len() - rest[word..].trim_ascii_start().len()
}

/// How long the helper has run, and waited for a processor. A watched program waits with it.
fn helper_times() -> [Duration; 2] {
    let own = sys::own_pid();
    procfs::run_and_wait_times(own, own).unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_takes_the_space_around_it() {
        for (line, length) in [("1 2\n", 2), ("  10 \r\n", 7), ("\n", 1), ("ab", 2), ("", 0)] {
            assert_eq!(super::first_word(line.as_bytes()), length, "{line:?}");
        }
    }
}
