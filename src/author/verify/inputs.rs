//! Checks of the cases themselves, and of the programs that validate and generate inputs.

use std::collections::{HashMap, HashSet};

use super::verifier::Verifier;
use crate::engine::tools;
use crate::error::{Error, Result};
use crate::model::{AuthorProgram, CaseFile, Invocation, Start};
use crate::results::verification::{FindingKind, Severity};
use crate::text;
use crate::units::MIB;
use FindingKind::{DuplicateCase, Generator, IntegerAmongDecimals, InvalidInput, Validator};

/// The seeds and sizes that the generator is tried with.
const TRIALS: [(u64, u64); 4] = [(1, 1), (2, 2), (3, 5), (4, 20)];
const GARBAGE: &[u8] = b"\x01\x02 ~!@ \xFF\xFE no input of any problem\n\0";

pub fn check(verifier: &mut Verifier<'_>) {
    let mut validators: Vec<_> = verifier.problem.validators.iter().collect();
    validators.retain(|validator| is_built(verifier, validator, Validator));
    let invalid: HashSet<_> =
        validators.iter().flat_map(|it| run_validator(verifier, it)).collect();
    verifier.found.valid_inputs =
        (!validators.is_empty()).then(|| verifier.cases.len() - invalid.len());
    check_strictness(verifier, &validators);
    check_duplicates(verifier);
    check_integers(verifier);
    if let Some(generator) = &verifier.problem.generator
        && is_built(verifier, generator, Generator)
        && let Err(error) = try_generator(verifier, generator, &validators)
    {
        verifier.fail(Generator, error);
    }
}

/// Whether a validator or the generator is built. If not, a finding says why.
fn is_built(verifier: &mut Verifier<'_>, tool: &AuthorProgram, kind: FindingKind) -> bool {
    if verifier.available(tool).is_none() {
        return false;
    }
    let built = verifier.engine.builder.tool(tool);
    built.map_err(|error| verifier.found.add(Severity::Fault, kind, &error)).is_ok()
}

/// Why the validator `tool` rejects an input that is no case, if it does.
fn validate(verifier: &Verifier, tool: &AuthorProgram, input: &[u8]) -> Result<Option<String>> {
    let test = verifier.problem.template.with_files(CaseFile::Bytes(input.to_vec()), None);
    tools::validate(verifier.engine, verifier.problem, tool, &test)
}

/// Returns the names of the cases that `validator` does not accept.
fn run_validator<'a>(verifier: &mut Verifier<'a>, validator: &AuthorProgram) -> Vec<&'a str> {
    let outcomes = verifier.on_cases(|test| match test.run.input.prefix(0)? {
        // A listed case may consist of its arguments or its call alone.
        (_, 0) if test.listed.is_some() => Ok(None),
        _ => tools::validate(verifier.engine, verifier.problem, validator, test),
    });
    let (mut rejected, mut broken) = (Vec::new(), Vec::new());
    for (&(case, _), outcome) in verifier.cases.iter().zip(outcomes) {
        let (name, input) = (validator.name(), case.label());
        let error = |verb| Error::new(format!("{name} {verb} {input}"));
        match outcome {
            Ok(None) => {}
            Ok(Some(why)) => rejected.push((case, error("rejects").cause(why))),
            Err(why) => broken.push((case, error("fails on").cause(why))),
        }
    }
    verifier.add_by_case(Severity::Error, InvalidInput, &rejected);
    verifier.add_by_case(Severity::Fault, Validator, &broken);
    rejected.iter().chain(&broken).map(|(case, _)| case.name.as_str()).collect()
}

fn check_strictness(verifier: &mut Verifier<'_>, validators: &[&AuthorProgram]) {
    let accepts = |it: &&AuthorProgram| matches!(validate(verifier, it, GARBAGE), Ok(None));
    let all_ran = validators.len() == verifier.problem.validators.len();
    if all_ran && !validators.is_empty() && validators.iter().all(accepts) {
        let names = text::list(validators.iter().map(|validator| validator.name()));
        let error = Error::new(format!("{names} takes garbage for a valid input"));
        verifier.warn(Validator, error.hint("have it exit with 43 when it rejects one"));
    }
}

fn check_duplicates(verifier: &mut Verifier<'_>) {
    if !verifier.problem.format.cases_are_distinct {
        return;
    }
    let digests = verifier.on_cases(|test| {
        Some(blake3::Hasher::new().update_reader(test.run.input.open().ok()?).ok()?.finalize())
    });
    let (mut first, mut repeated) = (HashMap::new(), Vec::new());
    for ((case, test), digest) in verifier.cases.iter().zip(digests) {
        let Some(digest) = digest else { continue };
        let Invocation { args, files, texts, start, .. } = &test.run;
        let files: Vec<_> = files.iter().map(|file| &file.path).collect();
        let command = Some(start).filter(|start| !matches!(start, Start::Program | Start::ByName));
        let original = *first.entry((digest, args, files, texts, command)).or_insert(&case.name);
        if *original != case.name {
            let error = Error::new(format!("{} is a duplicate of {original}", case.name))
                .hint("they have the same input: change or remove one");
            repeated.push((*case, error));
        }
    }
    verifier.add_by_case(Severity::Warning, DuplicateCase, &repeated);
}

/// A reference that prints `2` for `2.0` would deny students the tolerance on that answer.
fn check_integers(verifier: &mut Verifier<'_>) {
    if verifier.problem.check().comparison().is_none_or(|it| it.tolerance.is_none()) {
        return;
    }
    let (mut integers, mut decimals) = (Vec::new(), false);
    for (case, test) in &verifier.cases {
        let Ok((start, size)) = test.answer().prefix(MIB) else { continue };
        let start = String::from_utf8_lossy(&start);
        let mut tokens: Vec<_> = start.split_ascii_whitespace().collect();
        // The last may have been cut before its point.
        tokens.truncate(tokens.len().saturating_sub((size > MIB).into()));
        tokens.retain(|token| token.parse().is_ok_and(f64::is_finite));
        let is_decimal = |token: &&str| token.contains(['.', 'e', 'E']);
        decimals |= tokens.iter().any(is_decimal);
        let integer = tokens.into_iter().find(|token| !is_decimal(token));
        integers.extend(integer.map(|token| format!("{} (`{token}`)", case.name)));
    }
    if decimals && !integers.is_empty() {
        let message = "there are integers among the decimals expected in";
        let error = Error::new(format!("{message} {}", text::list(integers)))
            .hint("an expected integer gets no tolerance; write 2.0 for 2 wherever it should");
        verifier.warn(IntegerAmongDecimals, error);
    }
}

fn try_generator(
    verifier: &mut Verifier<'_>,
    generator: &AuthorProgram,
    validators: &[&AuthorProgram],
) -> Result<()> {
    let name = generator.name();
    let mut repeats = true;
    for (seed, size) in TRIALS {
        let input = tools::generate(verifier.engine, generator, seed, size)?;
        for validator in validators {
            if let Some(why) = validate(verifier, validator, &input)? {
                let validator = validator.name();
                let message = format!("{validator} rejects what `{name} {seed} {size}` prints");
                return Err(Error::new(message).cause(why));
            }
        }
        repeats &= tools::generate(verifier.engine, generator, seed, size)? == input;
    }
    if !repeats {
        let error = Error::new(format!("{name} prints different inputs for the same arguments"));
        verifier.warn(Generator, error.hint("seed its random numbers with SEED alone"));
    }
    Ok(())
}
