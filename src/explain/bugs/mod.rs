//! Likely bugs in C and C++: what the compiler warns of, and what unset variables decide.

mod compiler;
mod trial;
mod unset;

use super::failed_run::is_c_family;
use super::standing::Standing;
use crate::engine::{Remarks, Review, StudentFile};
use crate::language::scan::bodiless_loop;
use crate::language::warnings::{ENDS_AT_ONCE, Likelihood};
use crate::results::{SourceLine, Warning};
use crate::text::shorten;
pub use compiler::{strict_optimiser, value_for_address};

/// A student reads a few warnings, and skips a page of them.
const MAX_WARNINGS: usize = 3;
const MAX_QUOTED_CHARS: usize = 200;

/// The warnings on a program, and the hints on the cases that an unset variable fails.
pub fn review(standing: Standing<'_>) -> Review {
    let Standing { subject, cases, .. } = standing;
    if !is_c_family(subject) {
        return Review::default();
    }
    let files = subject.recipe.student_files();
    let mut found = compiler::warnings(subject, &files);
    let named: Vec<_> = found.iter().filter_map(|(it, _)| it.unset.as_deref()).collect();
    let proof =
        unset::Inquiry { standing, files: &files, named: &named }.prove().unwrap_or_default();
    let fails = cases.results.iter().any(|it| it.verdict.is_failure());
    found.retain(|(warning, _)| match &warning.unset {
        Some(name) if proof.hinted.contains(name) => false,
        Some(name) if proof.warnings.iter().any(|(warned, _)| warned == name) => false,
        Some(name) if proof.cleared.contains(name) => warning.likelihood == Likelihood::High,
        _ => fails || warning.likelihood == Likelihood::High,
    });
    // The compiler sees such a loop only by the indentation below it.
    let is_silenced = subject.program.language().is_some_and(|it| it.flags.contains(&"-w".into()));
    let is_news = fails && !is_silenced && found.iter().all(|(it, _)| it.meaning != ENDS_AT_ONCE);
    let of_loop = files.iter().filter(|_| is_news).find_map(stray_semicolon);
    let of_compiler = found.into_iter().map(|(it, source)| Warning {
        text: format!("{} The compiler says: {}", it.meaning, shorten(&it.words, MAX_QUOTED_CHARS)),
        source: Some(source),
        passes_by_luck: false,
    });
    let proved = proof.warnings.into_iter().map(|(_, warning)| warning);
    let warnings = proved.chain(of_loop).chain(of_compiler).take(MAX_WARNINGS).collect();
    Review { remarks: Remarks { hint: None, warnings }, cases: proof.hints }
}

fn stray_semicolon(file: &StudentFile) -> Option<Warning> {
    let source = SourceLine::at(&file.name, &file.text, bodiless_loop(&file.text)?, None);
    Some(Warning { text: ENDS_AT_ONCE.into(), source, passes_by_luck: false })
}
