//! Reads the Test Anything Protocol, in any of its versions.

use std::sync::LazyLock;

use regex::Regex;

use super::outcome::Outcome;
use crate::framework::record::Status;
use crate::text::pattern;

const BAIL_OUT: &str = "Bail out!";

/// A result with its number and its description, and with a directive after an unescaped `#`.
static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(not )?ok(?:\s+(\d+))?(?:$|\s+(?:-(?:\s+|$))?((?:\\.|.)*?)\s*(#\s*(?i:skip|todo).*)?$)",
    )
});

/// The results of a whole stream. Subtests are indented, and only explain the result that follows.
pub fn read(stream: &str) -> Result<Vec<Outcome>, String> {
    let (mut outcomes, mut numbers) = (Vec::<Outcome>::new(), Vec::new());
    let (mut plans, mut subtests) = (Vec::new(), String::new());
    let mut in_yaml = false;
    for line in stream.lines() {
        let plan = line
            .strip_prefix("1..")
            .and_then(|it| it.split('#').next()?.trim().parse::<usize>().ok());
        if let Some((start, why)) = line.split_at_checked(BAIL_OUT.len())
            && start.eq_ignore_ascii_case(BAIL_OUT)
        {
            return Err(format!("the run was given up: {}", why.trim()));
        } else if let Some(count) = plan {
            plans.push((count, outcomes.len()));
        } else if let Some(result) = RESULT.captures(line) {
            let status = match (result.get(4), result.get(1)) {
                (Some(_), _) => Status::Skipped,
                (None, Some(_)) => Status::Failed,
                (None, None) => Status::Passed,
            };
            let name =
                result.get(3).map_or("", |it| it.as_str()).replace(r"\#", "#").replace(r"\\", r"\");
            outcomes.push(Outcome {
                name,
                status,
                message: std::mem::take(&mut subtests),
                ..Outcome::default()
            });
            numbers
                .push(result.get(2).map_or(outcomes.len(), |it| it.as_str().parse().unwrap_or(0)));
            in_yaml = false;
        } else if ["  ---", "  ..."].contains(&line) {
            in_yaml = line.ends_with('-');
        } else if line.starts_with("    ") && !in_yaml {
            let said = line.trim_start().strip_prefix('#');
            subtests.extend(said.into_iter().flat_map(|it| [it.trim_start(), "\n"]));
        } else if let Some(last) = outcomes.last_mut().filter(|_| !line.starts_with("# Subtest")) {
            let said = line.strip_prefix("# ").or(line.strip_prefix("  ").filter(|_| in_yaml));
            last.message.extend(said.into_iter().flat_map(|it| [it, "\n"]));
        }
    }
    numbers.sort_unstable();
    match plans[..] {
        [(count, at)] if [0, count].contains(&at) && numbers.into_iter().eq(1..=count) => {
            Ok(outcomes)
        }
        [_] => Err("the run ended without the results that its plan announces".into()),
        _ => Err("the run ended without exactly one plan, such as `1..3`".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::read;

    fn summary(stream: &str) -> Option<String> {
        let each = read(stream).ok()?.into_iter();
        let each = each.map(|it| format!("{}={:?}{}", it.name, it.status, it.message));
        Some(each.collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn only_a_whole_stream_has_results() {
        for (stream, results) in [
            ("1..2\r\nok 1 a\r\nnot ok 2 - b\r\n# why\r\n", "a=Passed b=Failedwhy\n"),
            ("TAP version 14\nnoise\nok - 3 a\nokay\n1..1", "3 a=Passed"),
            (
                "1..3\nok 1 a # SKIP x\nok 2 b # todo\nnot ok 3 # TODO",
                "a=Skipped b=Skipped =Skipped",
            ),
            ("1..2\nok 1 a \\# skip\nok 2 b #1", "a # skip=Passed b #1=Passed"),
            ("1..1\nnot ok 1 a\n  ---\n  got:\n    ok 1\n  ...\n", "a=Failedgot:\n  ok 1\n"),
            ("# Subtest: a\n    ok 1 b\n    # why\n    1..1\nnot ok 1 a\n1..1", "a=Failedwhy\n"),
        ] {
            assert_eq!(summary(stream).as_deref(), Some(results), "{stream}");
        }
        for broken in [
            "",
            "ok 1 a",
            "1..2\nok 1 a",
            "1..1\nok 2 a",
            "1..2\nok 1 a\nok 1 a",
            "1..1\nok 1 a\n1..1",
            "ok 1 a\n1..2\nok 2 b",
            "1..1\nok 1 a\nBail out! no",
            "1..99999999999\nok 1 a",
        ] {
            assert_eq!(summary(broken), None, "{broken}");
        }
    }
}
