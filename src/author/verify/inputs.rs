//! Checks of the cases themselves, and of the programs that validate and generate inputs.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{Kind, Severity, Verifier};
use crate::engine::Test;
use crate::error::{At, Error, Result};
use crate::problem::{Check, Validator};
use crate::sandbox::Stdin;
use crate::text;
use crate::units::MIB;

/// The seeds and sizes that the generator is tried with.
const TRIALS: [(u64, u64); 4] = [(1, 1), (2, 2), (3, 5), (4, 20)];
const NO_INPUT: &[u8] = b"\x01\x02 ~!@ \xFF\xFE no input of any problem\n\0";

impl<'a> Verifier<'a> {
    pub(super) fn check_inputs(&mut self) {
        let mut validators: Vec<_> = self.problem.validators.iter().collect();
        validators.retain(|validator| self.build_tool(&validator.path, Kind::Validator));
        let mut invalid = HashSet::new();
        for validator in &validators {
            invalid.extend(self.run_validator(validator));
        }
        self.found.valid_inputs =
            (!validators.is_empty()).then(|| self.cases.len() - invalid.len());
        self.check_strictness(&validators);
        self.check_duplicates();
        self.check_integers();
        if let Some(generator) = &self.problem.generator
            && self.build_tool(generator, Kind::Generator)
            && let Err(error) = self.try_generator(generator, &validators)
        {
            self.fail(Kind::Generator, error);
        }
    }

    /// The names of the cases that it does not accept.
    fn run_validator(&mut self, validator: &Validator) -> Vec<&'a str> {
        let outcomes = self.on_cases(|_, test| self.engine.validate_case(validator, test));
        let (mut rejected, mut broken) = (Vec::new(), Vec::new());
        for (&(case, _), outcome) in self.cases.iter().zip(outcomes) {
            let (name, input) = (file_name(&validator.path), text::path(&case.input));
            match outcome {
                Ok(None) => {}
                Ok(Some(why)) => {
                    rejected.push((case, Error::new(format!("{name} rejects {input}")).cause(why)));
                }
                Err(why) => {
                    broken.push((case, Error::new(format!("{name} fails on {input}")).cause(why)));
                }
            }
        }
        self.add_by_case(Severity::Error, Kind::InvalidInput, &rejected);
        self.add_by_case(Severity::Fault, Kind::Validator, &broken);
        rejected.iter().chain(&broken).map(|(case, _)| case.name.as_str()).collect()
    }

    fn check_strictness(&mut self, validators: &[&Validator]) {
        let accepts =
            |it: &&Validator| matches!(self.engine.validate(it, Stdin::Bytes(NO_INPUT)), Ok(None));
        let all_ran = validators.len() == self.problem.validators.len();
        if all_ran && !validators.is_empty() && validators.iter().all(accepts) {
            let names = text::list(validators.iter().map(|validator| file_name(&validator.path)));
            let error = Error::new(format!("{names} takes garbage for a valid input"));
            self.warn(Kind::Validator, error.hint("have it exit with 43 when it rejects one"));
        }
    }

    fn check_duplicates(&mut self) {
        // A package shares cases between its groups on purpose, and repeats its samples.
        if self.problem.package.is_some() {
            return;
        }
        let digests = self.on_cases(|_, test| digest(test).ok());
        let (mut first, mut repeated) = (HashMap::new(), Vec::new());
        for ((case, test), digest) in self.cases.iter().zip(digests) {
            let Some(digest) = digest else { continue };
            let original = *first.entry((digest, &test.args)).or_insert(&case.name);
            if *original != case.name {
                let error = Error::new(format!("{} is a duplicate of {original}", case.name))
                    .hint("they have the same input: change or remove one");
                repeated.push((*case, error));
            }
        }
        self.add_by_case(Severity::Warning, Kind::DuplicateCase, &repeated);
    }

    /// A reference that prints `2` for `2.0` would deny students the tolerance on that answer.
    fn check_integers(&mut self) {
        if !matches!(&self.problem.check, Check::Compare(how) if how.tolerance.is_some()) {
            return;
        }
        let (mut integers, mut decimals) = (Vec::new(), false);
        for (case, test) in &self.cases {
            let Ok((start, size)) = test.expected.start(MIB) else { continue };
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
            let cases = text::list(integers);
            let error =
                Error::new(format!("there are integers among the decimals expected in {cases}"))
                    .hint(
                        "an expected integer gets no tolerance; write 2.0 for 2 wherever it should",
                    );
            self.warn(Kind::IntegerAmongDecimals, error);
        }
    }

    fn try_generator(&mut self, path: &Path, validators: &[&Validator]) -> Result<()> {
        let name = file_name(path);
        let mut repeats = true;
        for (seed, size) in TRIALS {
            let input = self.engine.generate(path, seed, size)?;
            for validator in validators {
                if let Some(why) = self.engine.validate(validator, Stdin::Bytes(&input))? {
                    let validator = file_name(&validator.path);
                    let message = format!("{validator} rejects what `{name} {seed} {size}` prints");
                    return Err(Error::new(message).cause(why));
                }
            }
            repeats &= self.engine.generate(path, seed, size)? == input;
        }
        if !repeats {
            let error =
                Error::new(format!("{name} prints different inputs for the same arguments"));
            self.warn(Kind::Generator, error.hint("seed its random numbers with SEED alone"));
        }
        Ok(())
    }
}

fn digest(test: &Test) -> Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(test.input.open()?).at("read", Path::new("a case file"))?;
    Ok(hasher.finalize())
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
