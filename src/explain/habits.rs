//! Programs that build here, and fail by a habit from another compiler or another judge.

use memchr::memmem;

use super::failed_run::is_c_family;
use super::input::reads_nothing;
use super::standing::Standing;
use crate::engine::Findings;
use crate::language::portability::{Stream, WINDOWS_FORMAT, reopens};
use crate::results::{Claim, HintKind};

pub fn review(standing: &Standing<'_>) -> Vec<(usize, Findings)> {
    let (recipe, program) = (standing.subject.recipe, standing.subject.program);
    if standing.failed.is_empty() || !is_c_family(standing.subject) {
        return Vec::new();
    }
    let source = String::from_iter(recipe.student_files().into_iter().map(|it| it.text + "\n"));
    // A macro may switch the habit off, and the executable then has no trace of it.
    let is_built = |text: &str| {
        source.contains(text)
            && program.files().any(|it| memmem::find(&it, text.as_bytes()).is_some())
    };
    let is_used = |line: &str| line.contains(WINDOWS_FORMAT) && !line.contains("stderr");
    let format = || {
        let has_it =
            standing.passed.is_empty() && source.lines().any(is_used) && is_built(WINDOWS_FORMAT);
        let remedy = "Write `%lld` for a `long long`.";
        has_it.then(|| format!("Only Windows knows the format `{WINDOWS_FORMAT}d`. {remedy}"))
    };
    let text = is_built("freopen").then(|| reopened(standing, &source)).flatten().or_else(format);
    text.map(|text| standing.on_all(HintKind::Portability, &text)).unwrap_or_default()
}

fn reopened(standing: &Standing<'_>, source: &str) -> Option<String> {
    let is_silent = standing.subject.problem.template.expect.output_file.is_none()
        && standing.failures().all(|it| it.basis.claim == Some(Claim::Blank));
    let stream = if reopens(source, Stream::Output) && is_silent {
        "output"
    } else if reopens(source, Stream::Input) && reads_nothing(standing) {
        "input"
    } else {
        return None;
    };
    let remedy = match source.contains("ONLINE_JUDGE") {
        true => "`ONLINE_JUDGE` is not defined here, so put it under `#ifdef LOCAL` instead.",
        false => "Remove the call.",
    };
    Some(format!(
        "Your program calls `freopen` to use a file in place of standard {stream}. Here it must \
         read standard input and print to standard output. {remedy}"
    ))
}
