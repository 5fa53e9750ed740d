//! Runs a test once more in a build with sanitizers, and returns their report.

use std::collections::HashMap;
use std::path::Path;

use regex::{Captures, regex};

use super::attempt::Attempt;
use super::diagnosis::Subject;
use super::observers::Observers;
use super::runner::Runner;
use super::sampling::addr2line;
use crate::engine::{Instrument, Runnable};
use crate::language::scan::before;
use crate::language::trace::Location;
use crate::model::{ProblemLimits, Test};
use crate::units::MIB;

impl Subject<'_> {
    /// The stderr of a sanitized run on `test`, where such a build can be made.
    pub fn sanitizer_report(self, test: &Test) -> Option<String> {
        let Self { engine, problem, recipe, .. } = self;
        let usual = problem.limits;
        // Sanitizers slow a program and swell its memory, so its limits are raised.
        let memory = usual.memory.saturating_mul(2).saturating_add(512 * MIB);
        let limits = ProblemLimits { time: usual.time * 3, wall: None, memory, ..usual };
        let said = |run: Attempt| String::from_utf8_lossy(&run.execution.stderr).into_owned();
        if test.unit().is_some() {
            return self
                .instrumented_unit(test, Instrument::Sanitizer, limits, Observers::default())
                .ok()?
                .map(said);
        }
        let program = &*engine.builder.sanitized(recipe)?;
        let run = |program: &Runnable| {
            Runner { engine, problem, program }.attempt_within(limits, test).ok().map(said)
        };
        // A sanitizer reads the symbols of every library, which takes longer than the build did.
        let bare = program.unsymbolised().filter(|_| addr2line().is_some());
        bare.and_then(|bare| self.with_lines(&bare, &run(&bare)?)).or_else(|| run(program))
    }

    /// `report` with the lines of the program's own frames, unless those cannot be had.
    fn with_lines(self, program: &Runnable, report: &str) -> Option<String> {
        if !report.contains("\n    #") {
            return Some(report.to_owned());
        }
        let (host, tool) = (&self.engine.host, addr2line()?);
        let mut job = program.bare_job(host.options.build_limits());
        let executable = job.argv.pop()?;
        let name = Path::new(&executable).file_name()?.to_str()?;
        // A frame without symbols has the name of its file, and its address in that.
        let bare_frame =
            regex!(r"(?m)^    #[0-9]+ 0x[[:word:]]+ +\(.*/([^/]+)\+0x([0-9a-f]+)\).*\n");
        let frames = bare_frame.captures_iter(report).filter(|frame| &frame[1] == name);
        job.argv = vec![tool.program.into(), "-aie".into(), executable.clone()];
        job.argv.extend(frames.map(|frame| format!("0x{}", &frame[2]).into()));
        job.readable.extend(tool.trees);
        let printed = host.capture(&job).ok()?.0;
        // Each address is followed by its line, and by those into which that was inlined.
        let (mut lines, mut address) = (HashMap::<_, Vec<_>>::new(), "");
        for line in str::from_utf8(&printed).ok()?.lines() {
            let place = before(line, " (discriminator");
            if let Some(digits) = line.strip_prefix("0x") {
                address = digits.trim_start_matches('0');
                lines.remove(address);
            } else if Location::parse(place).is_some_and(|it| it.line > 0) {
                lines.entry(address).or_default().push(format!("    # {place}\n"));
            }
        }
        let named = |frame: &Captures<'_>| match lines.get(&frame[2]) {
            Some(lines) if &frame[1] == name => lines.concat(),
            _ => frame[0].to_owned(),
        };
        (!lines.is_empty()).then(|| bare_frame.replace_all(report, named).into_owned())
    }
}
