//! Carries words between a program and its interactor, and notes who ended when.
//!
//! Neither holds a pipe to the other. So one sees end-of-file only after the other's end has been
//! noted here, and neither is ever killed for writing to one that has gone.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use super::transcript::Transcript;
use crate::check::Recording;
use crate::engine::attempt::unreadable;
use crate::engine::once::lock;
use crate::error::{Error, Result};
use crate::results::Speaker;
use crate::sandbox::{Exit, Finished, Running, Stop, Stopper};

/// How long an interactor that has had the last word may take to exit with its verdict.
const GRACE: Duration = Duration::from_millis(300);
/// An interactor that was only waiting to read ends sooner than this after end-of-file.
const PROMPT: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(20);
const POLL: Duration = Duration::from_millis(1);

/// When the relay itself stops one of the two.
#[derive(Clone, Copy)]
pub struct Patience {
    /// For the time that is not known to be the interactor's.
    pub program: Duration,
    /// Counted from the program's end.
    pub interactor: Duration,
}

pub struct Talk<'a> {
    pub program: Finished<'a>,
    pub interactor: Finished<'a>,
    pub output: Recording,
    pub notes: Notes,
}

#[derive(Default)]
pub struct Notes {
    pub transcript: Transcript,
    /// The time for which the program was kept waiting.
    pub interactors_time: Duration,
    pub replies: u32,
    /// The interactor ended without having seen end-of-file.
    pub interactor_ended_first: bool,
    /// It spoke or ran on after the program's end, so the last silence may have been its own.
    pub interactor_was_busy: bool,
    pub out_of_patience: bool,
    /// The program's time ran out while it had words to read, so both were stopped.
    pub program_was_deaf: bool,
    pub last_speaker: Option<Speaker>,
    last_event: Option<Instant>,
    program_ended: Option<Instant>,
    end_of_file: Option<Instant>,
    interactor_ended: bool,
}

struct Relay {
    began: Instant,
    /// Weak, so that it does not keep end-of-file from the program.
    programs_stdin: Weak<File>,
    notes: Mutex<Notes>,
    ended: Condvar,
}

/// The program is stopped as soon as the interactor ends in a way that `is_final`.
pub fn converse<'a>(
    mut program: Running<'a>,
    mut interactor: Running<'a>,
    patience: Patience,
    is_final: &(dyn Fn(&Finished<'_>) -> bool + Sync),
) -> Result<Talk<'a>> {
    let [to_program, to_interactor] =
        [program.take_stdin(), interactor.take_stdin()].map(|to| to.map(Arc::new));
    let programs_stdin = to_program.as_ref().map(Arc::downgrade).unwrap_or_default();
    let relay = Relay {
        began: Instant::now(),
        programs_stdin,
        notes: Mutex::default(),
        ended: Condvar::new(),
    };
    let stoppers = [program.stopper(), interactor.stopper()];
    let (said, replied) = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new;
        let said = thread().spawn_scoped(scope, || relay.hear_program(program, to_interactor))?;
        let replied = thread().spawn_scoped(scope, || {
            relay.hear_interactor(interactor, to_program, &stoppers[0], is_final)
        })?;
        relay.watch(patience, &stoppers);
        let lost = |_| io::Error::other("a thread ended early");
        Ok((said.join().map_err(lost)?, replied.join().map_err(lost)?))
    })
    .map_err(|error: io::Error| Error::new("cannot connect the interactor").cause(error))?;
    let notes = relay.notes.into_inner().unwrap_or_else(PoisonError::into_inner);
    let (program, output) = said?;
    Ok(Talk { program, interactor: replied?, output, notes })
}

impl Relay {
    fn hear_program<'a>(
        &self,
        mut program: Running<'a>,
        to: Option<Arc<File>>,
    ) -> Result<(Finished<'a>, Recording)> {
        let mut line = Line { relay: self, by: Speaker::Program, to };
        let output = Recording::of(&mut program, &mut line).map_err(unreadable);
        let finished = program.finish();
        lock(&self.notes).program_ended = Some(Instant::now());
        let failure = finished.iter().map(|run| &run.execution).find(|it| it.exit != Exit::Code(0));
        // Only Linux tells the writer of a pipe how much is unread.
        let may_probe = cfg!(target_os = "linux")
            && failure.is_some_and(|run| run.stopped != Some(Stop::Asked));
        let wants_more = may_probe && line.to.as_deref().is_some_and(|pipe| self.wants_more(pipe));
        let mut notes = lock(&self.notes);
        if wants_more {
            notes.interactor_ended_first = false;
        } else if may_probe {
            // It has ended, though that may not be noted yet.
            notes = self.wait(notes, Duration::MAX, |notes| notes.interactor_ended);
        } else if failure.is_some() && notes.last_speaker == Some(Speaker::Interactor) {
            // A program may crash on hearing that it is wrong, before the interactor has exited.
            notes = self.wait(notes, GRACE, |notes| notes.interactor_ended);
        }
        notes.end_of_file = Some(Instant::now());
        self.ended.notify_all();
        Ok((finished?, output?))
    }

    /// Whether the interactor reads on past the last words of a program that has failed. If it ends
    /// without doing so, those words alone decided it, however slow it was. To find out, it is
    /// given one more space, which any program might have printed.
    fn wants_more(&self, mut pipe: &File) -> bool {
        let is_read = |pipe: &File| loop {
            let ended = lock(&self.notes).interactor_ended;
            let drained = rustix::io::ioctl_fionread(pipe).unwrap_or(0) == 0;
            if drained || ended {
                break drained;
            }
            drop(self.wait(lock(&self.notes), POLL, |notes| notes.interactor_ended));
        };
        is_read(pipe) && pipe.write_all(b" ").is_ok() && is_read(pipe)
    }

    fn hear_interactor<'a>(
        &self,
        mut interactor: Running<'a>,
        to: Option<Arc<File>>,
        program: &Stopper,
        is_final: &dyn Fn(&Finished<'_>) -> bool,
    ) -> Result<Finished<'a>> {
        let mut line = Line { relay: self, by: Speaker::Interactor, to };
        let copied = io::copy(&mut (&mut interactor as &mut dyn Read), &mut line);
        let finished = interactor.finish();
        let mut notes = lock(&self.notes);
        notes.interactor_ended = true;
        notes.interactor_ended_first = notes.end_of_file.is_none();
        notes.interactor_was_busy |= notes.end_of_file.is_some_and(|at| at.elapsed() > PROMPT);
        self.charge(&mut notes, Speaker::Interactor);
        self.ended.notify_all();
        drop(notes);
        if finished.as_ref().map_or(true, is_final) {
            program.stop();
        }
        copied.map_err(unreadable).and(finished)
    }

    fn watch(&self, patience: Patience, [program, interactor]: &[Stopper; 2]) {
        let over = |notes: &Notes| notes.interactor_ended && notes.end_of_file.is_some();
        let mut notes = lock(&self.notes);
        while !over(&notes) {
            let own = self.began.elapsed().saturating_sub(notes.interactors_time);
            match notes.program_ended {
                Some(at) if at.elapsed() > patience.interactor => interactor.stop(),
                None if own > patience.program => {
                    notes.out_of_patience = true;
                    program.stop();
                    // The interactor may have minutes of its questions still to work through.
                    if self.program_is_behind() {
                        notes.program_was_deaf = true;
                        interactor.stop();
                    }
                }
                _ => {}
            }
            // The program's end is not seen while its words wait for an interactor that hangs.
            if own > patience.program + patience.interactor {
                interactor.stop();
            }
            notes = self.wait(notes, TICK, over);
        }
    }

    fn wait<'a>(
        &self,
        notes: MutexGuard<'a, Notes>,
        most: Duration,
        until: impl Fn(&Notes) -> bool,
    ) -> MutexGuard<'a, Notes> {
        let waited = self.ended.wait_timeout_while(notes, most, |notes| !until(notes));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// A program with words still to read is not waiting for the interactor.
    fn program_is_behind(&self) -> bool {
        let unread = self.programs_stdin.upgrade().map(|pipe| rustix::io::ioctl_fionread(&*pipe));
        matches!(unread, Some(Ok(1..)))
    }

    /// A silence belongs to the one who breaks it.
    fn charge(&self, notes: &mut Notes, by: Speaker) {
        let now = Instant::now();
        let since = notes.last_event.replace(now).unwrap_or(self.began);
        if by == Speaker::Interactor && notes.program_ended.is_none() && !self.program_is_behind() {
            notes.interactors_time += now - since;
        }
    }
}

/// One direction. What its listener is no longer there to read is dropped.
struct Line<'a> {
    relay: &'a Relay,
    by: Speaker,
    to: Option<Arc<File>>,
}

impl Write for Line<'_> {
    fn write(&mut self, words: &[u8]) -> io::Result<usize> {
        let mut notes = lock(&self.relay.notes);
        self.relay.charge(&mut notes, self.by);
        notes.transcript.add(self.by, words);
        notes.interactor_was_busy |= notes.program_ended.is_some();
        let is_reply = self.by == Speaker::Interactor
            && notes.last_speaker != Some(self.by)
            && !self.relay.program_is_behind();
        notes.replies = notes.replies.saturating_add(is_reply.into());
        notes.last_speaker = Some(self.by);
        drop(notes);

        let began = Instant::now();
        let delivered = self.to.as_deref().is_some_and(|mut to| to.write_all(words).is_ok());
        if delivered && began.elapsed() > TICK {
            // The pipe was full, so that wait was the listener's.
            let listener = match self.by {
                Speaker::Program => Speaker::Interactor,
                Speaker::Interactor => Speaker::Program,
            };
            self.relay.charge(&mut lock(&self.relay.notes), listener);
        }
        Ok(words.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
