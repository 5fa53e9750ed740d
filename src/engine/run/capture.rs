//! Runs a job, and reads its output in the way that the test's check needs.

use std::io::{self, Read};
use std::path::Path;

use super::spool::Spool;
use super::terminal;
use crate::check::{Difference, Recording};
use crate::engine::Engine;
use crate::engine::host::unreadable_output;
use crate::error::Result;
use crate::model::Test;
use crate::results::Dialogue;
use crate::sandbox::{Finished, Job};

/// What reading an output to its end gives.
#[derive(Default)]
pub struct Captured {
    pub recording: Recording,
    pub difference: Option<Difference>,
    /// The whole output, where the check will need it.
    pub spool: Option<Spool>,
    pub lacks_file: bool,
    /// One line on a rule about prompts that the run broke.
    pub unmet: Option<String>,
    /// The run as a terminal would show it, where prompts were told from answers.
    pub terminal: Option<Dialogue>,
    /// Remarks for the failure screen.
    pub notes: Vec<String>,
}

/// Runs `job`, whose program starts in the folder `start_in` below the working folder.
pub fn run<'a>(
    engine: &'a Engine,
    job: &Job<'_>,
    test: &Test,
    start_in: &Path,
) -> Result<(Finished<'a>, Captured)> {
    if terminal::is_wanted(test) {
        let (finished, prompted) = terminal::run(engine, job, test)?;
        let captured = read(engine, test, &mut &prompted.answers[..])?;
        // Wrong answers are the greater fault, and their difference says more.
        let unmet = prompted.unmet(test).filter(|_| captured.difference.is_none());
        let (terminal, notes) = (prompted.session.dialogue(), prompted.notes());
        return Ok((finished, Captured { unmet, terminal, notes, ..captured }));
    }
    let mut running = engine.host.sandbox.start(job)?;
    let Some(name) = &test.expect.output_file else {
        let captured = read(engine, test, &mut running)?;
        return Ok((running.finish()?, captured));
    };
    let mut finished = running.finish()?;
    let captured = match finished.open(&start_in.join(name))? {
        Some(file) => read(engine, test, &mut file.take(job.limits.output + 1))?,
        None => Captured { lacks_file: true, ..read(engine, test, &mut io::empty())? },
    };
    finished.execution.output = finished.execution.output.max(captured.recording.bytes);
    Ok((finished, captured))
}

/// A comparison reads the output as it is printed, so no output is held in memory.
fn read(engine: &Engine, test: &Test, output: &mut dyn Read) -> Result<Captured> {
    let check = &test.expect.check;
    let mut spool = check.needs_whole_output().then(|| Spool::new(engine.host.cache.scratch()));
    let read = match (check.comparison(), &mut spool) {
        (Some(comparison), _) => comparison.examine(&mut *test.answer().open()?, output),
        (None, Some(spool)) => Recording::of(output, spool).map(|it| (None, it)),
        (None, None) => Recording::of(output, &mut io::sink()).map(|it| (None, it)),
    };
    let (difference, recording) = read.map_err(unreadable_output)?;
    Ok(Captured { recording, difference, spool, ..Captured::default() })
}
