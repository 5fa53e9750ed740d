//! Has a problem's own grader make a group's result of its members' results.

use super::cache::THIS_JUDGE;
use super::decide::run_failure;
use super::score::{Grade, GroupOutcome};
use super::{Engine, Key, describe};
use crate::error::Result;
use crate::model::CustomGrader;
use crate::sandbox::{Job, Stdin};
use crate::text;
use crate::verdict::Verdict::{self, Ac, Mle, Ole, Re, Tle, Wa};

const MAX_QUOTED_CHARS: usize = 40;
const CODES: [(&str, Verdict); 6] =
    [("AC", Ac), ("WA", Wa), ("RTE", Re), ("TLE", Tle), ("MLE", Mle), ("OLE", Ole)];

impl Grade for Engine {
    /// Most of a class has one of a few lists of results, so each answer is stored.
    fn grade(&self, grader: &CustomGrader, members: &[GroupOutcome]) -> Result<GroupOutcome> {
        let (host, program) = (&self.host, self.builder.tool(&grader.program)?);
        let input: String = members.iter().map(line).collect();
        let key = Key::new("grade").value((&*THIS_JUDGE, &program.key, &grader.args));
        let key = program.key.is_some().then(|| key.bytes(&input).finish());
        if let Some((verdict, score)) = key.as_ref().and_then(|key| host.recall(key)) {
            return Ok(GroupOutcome { verdict, score });
        }
        let limits = host.options.tool_limits();
        let job =
            Job { stdin: Stdin::Bytes(input.as_bytes()), ..program.job(&grader.args, limits) };
        let (stdout, finished) = host.capture(&job)?;
        let run = &finished.execution;
        let outcome = match run_failure(run, &limits, false) {
            Some(verdict) => Err(describe::failure(verdict, run, &limits)),
            None => parse(&String::from_utf8_lossy(&stdout)),
        };
        let outcome = outcome.map_err(|what| {
            describe::quoting(format!("the grader {} {what}", grader.program.name()), &run.stderr)
        })?;
        key.iter().for_each(|key| host.remember(key, &(outcome.verdict, outcome.score)));
        Ok(outcome)
    }
}

/// A grader need know only four verdicts. A case that was left out has not passed.
fn line(GroupOutcome { verdict, score }: &GroupOutcome) -> String {
    let code = match verdict {
        Ac => "AC",
        Tle => "TLE",
        Re | Mle | Ole => "RTE",
        _ => "WA",
    };
    format!("{code} {score}\n")
}

/// The error is worded to follow "the grader".
fn parse(output: &str) -> Result<GroupOutcome, String> {
    let read = |code, score: &str| {
        let (_, verdict) = CODES.into_iter().find(|(known, _)| *known == code)?;
        Some(GroupOutcome { verdict, score: score.parse().ok().filter(|it: &f64| it.is_finite())? })
    };
    let outcome = match Vec::from_iter(output.split_whitespace().take(3))[..] {
        ["JE", _] => return Err("reported a judge error".into()),
        [code, score] => read(code, score),
        _ => None,
    };
    let printed = || text::shorten(output.trim(), MAX_QUOTED_CHARS);
    outcome.ok_or_else(|| format!("printed {:?}, and not one result such as `AC 25`", printed()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grader_prints_one_verdict_and_one_finite_score() {
        assert_eq!(parse("RTE\t-2.5e1\r\n"), Ok(GroupOutcome { verdict: Re, score: -25.0 }));
        for output in ["", "AC", "ac 1", "AC nan", "AC inf", "AC 1,5", "AC 1\nAC 1", "JE 0", "1 AC"]
        {
            assert!(parse(output).is_err(), "{output:?}");
        }
    }
}
