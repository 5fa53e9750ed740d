//! Turns `[check]` into the means by which outputs are judged.

use std::sync::Arc;

use super::loader::{Loader, span, span_if_on, tool};
use crate::check::{Comparison, Mode, Protocol};
use crate::disk::name_of;
use crate::error::Error;
use crate::load::spec::CheckSpec;
use crate::model::{Check, Checker};

impl Loader<'_> {
    pub fn check(&mut self, spec: &CheckSpec) -> Check {
        let Some(program) = &spec.program else { return Check::Compare(self.comparison(spec)) };
        let spans = [span(&spec.mode), span_if_on(&spec.ignore_case), span(&spec.tolerance)];
        for span in spans.into_iter().flatten() {
            let error = self.file.error(span, "this key has no effect beside `program`");
            let hint = "remove one of the two: a checker does all the comparing";
            self.file.errors.push(error.hint(hint));
        }
        let path = self.existing(self.dir, program);
        let protocol = spec.protocol.as_ref().map(|it| *it.get_ref()).unwrap_or_default();
        let interactive = span_if_on(&spec.interactive).is_some();
        // A testlib interactor may leave the verdict to a checker, which Polygon calls `check`.
        let mut checkers = ["checker", "check"].iter().flat_map(|stem| self.programs_named(stem));
        let second = (interactive && protocol == Protocol::Testlib)
            .then(|| checkers.find(|checker| checker.file_stem() != path.file_stem()));
        Check::Program(Arc::new(Checker {
            others: second.flatten().into_iter().map(tool).collect(),
            program: tool(path),
            protocol,
            interactive,
            limits: None,
            score_is_share: true,
            keeps_messages: false,
        }))
    }

    /// The comparison of a spec that names no checker.
    fn comparison(&mut self, spec: &CheckSpec) -> Comparison {
        for span in [span(&spec.protocol), span_if_on(&spec.interactive)].into_iter().flatten() {
            let error = self.file.error(span, "this key describes a checker, and there is none");
            let hint = "name one under [check], as in: program = \"checker.rs\"";
            self.file.errors.push(error.hint(hint));
        }
        // A checker that the spec does not name would go unused, and right answers be rejected.
        let compares =
            spec.mode.is_some() || spec.tolerance.is_some() || spec.ignore_case.is_some();
        let mut found = ["checker", "interactor"].iter().flat_map(|stem| self.programs_named(stem));
        if let Some(path) = found.next().filter(|_| !compares) {
            let (name, error) = (name_of(&path), Error::about(&path, "is not used"));
            self.file.errors.push(error.cause("problem.toml does not name it").hint(format!(
                "under [check], write program = \"{name}\", or mode = \"lines\" to do without it"
            )));
        }
        let mode = spec.mode.as_ref().map(|mode| *mode.get_ref()).unwrap_or_default();
        if let Some(tolerance) = spec.tolerance.as_ref().filter(|_| mode == Mode::Exact) {
            let hint = "remove `mode` or `tolerance`";
            self.file.fault(tolerance, "`exact` mode has no tolerance", hint);
        }
        let tolerance = spec.tolerance.as_ref().map(|tolerance| tolerance.get_ref().0);
        let mode = if tolerance.is_some() { Mode::Tokens } else { mode };
        Comparison { mode, tolerance, ignore_case: span_if_on(&spec.ignore_case).is_some() }
    }
}
