//! What a checker program's exit code and messages mean, in each protocol.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::sandbox::Exit;

const KATTIS_EXIT_ACCEPTED: i32 = 42;
const KATTIS_EXIT_REJECTED: i32 = 43;

// These are testlib's exit codes, named as in testlib.h.
const OK: i32 = 0;
const WA: i32 = 1;
const PE: i32 = 2;
const FAIL: i32 = 3;
const DIRT: i32 = 4;
const POINTS: i32 = 7;
const UNEXPECTED_EOF: i32 = 8;
/// `_pc(n)` exits with `n` plus one of these, depending on how testlib was compiled.
const PC_BASES: [i32; 2] = [0, 50];

// How a checker is called and answers. A doc comment here would appear in the JSON schema.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Kattis,
    Testlib,
    Cms,
}

/// What a checker left behind. The files are those of its feedback folder.
#[derive(Debug, Clone)]
pub struct CheckerOutput {
    pub exit: Exit,
    pub stderr: String,
    pub team_message: Option<String>,
    pub judge_message: Option<String>,
    pub score: Option<String>,
    pub score_multiplier: Option<String>,
}

/// A checker's ruling on one output, whatever its protocol.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CheckerReply {
    pub accepted: bool,
    /// The share of the case's points, from 0 to 1, where the checker gave one.
    pub credit: Option<f64>,
    /// Kattis's `score.txt`, whose meaning depends on the problem.
    pub score: Option<f64>,
    pub message: Option<String>,
    /// All of `judgemessage.txt`, where the engine needs it.
    pub judge_message: Option<String>,
    /// Whether it has accepted only one pass, and wants the program to run again.
    pub wants_pass: bool,
}

impl Protocol {
    /// An error says how the checker broke the protocol, and quotes nothing that it wrote.
    pub fn read_reply(self, raw: &CheckerOutput) -> Result<CheckerReply, String> {
        match (raw.exit, self) {
            (Exit::Code(code), Self::Kattis) => read_kattis(code, raw),
            (Exit::Code(code), Self::Testlib) => read_testlib(code, &raw.stderr),
            (Exit::Code(code), Self::Cms) => read_cms(code, raw),
            (Exit::Signal(signal), _) => {
                let name = signal_hook::low_level::signal_name(signal);
                let name = name.map_or_else(|| format!("signal {signal}"), str::to_owned);
                Err(format!("the checker crashed ({name})"))
            }
            (Exit::NotStarted(errno), _) => {
                let cause = std::io::Error::from_raw_os_error(errno);
                Err(format!("the checker could not be started: {cause}"))
            }
        }
    }
}

fn read_kattis(code: i32, raw: &CheckerOutput) -> Result<CheckerReply, String> {
    if code != KATTIS_EXIT_ACCEPTED && code != KATTIS_EXIT_REJECTED {
        return Err(format!(
            "the checker exited with code {code}, but must exit with 42 to accept or 43 to \
             reject (a testlib checker needs protocol = \"testlib\")"
        ));
    }
    let accepted = code == KATTIS_EXIT_ACCEPTED;
    let messages = [&raw.team_message, &raw.judge_message];
    let message = messages.into_iter().flatten().find_map(|text| message(text));
    // A rejected output earns nothing, whatever the checker had written by then.
    let read = |file: &Option<String>, max: f64, fault: &str| {
        let text = file.as_ref().filter(|_| accepted);
        text.map(|text| parse_score(text, max).ok_or_else(|| fault.to_owned())).transpose()
    };
    let score = read(&raw.score, f64::MAX, "the checker's score.txt holds no number of 0 or more")?;
    let fault = "the checker's score_multiplier.txt holds no number from 0 to 1";
    let credit = read(&raw.score_multiplier, 1.0, fault)?;
    Ok(CheckerReply { accepted, credit, score, message, ..CheckerReply::default() })
}

/// testlib leaves the scale of partial scores to the judge. Here `quitp` takes a share of the
/// case from 0 to 1, as in CMS, and `_pc` a percentage. Anything beyond is an error rather than
/// a guess, since a checker written for another scale would give wrong grades.
fn read_testlib(code: i32, stderr: &str) -> Result<CheckerReply, String> {
    // `_pc(0)` and `_pc(1)` exit with the codes of OK and WA, so the message is read first.
    if let Some((percent, rest)) =
        after_line_prefix(stderr, "partially correct (").and_then(|rest| rest.split_once(')'))
        && let Ok(percent) = percent.parse::<i32>()
        && PC_BASES.contains(&code.wrapping_sub(percent))
    {
        return match percent {
            0..=100 => Ok(partial(f64::from(percent) / 100.0, rest)),
            _ => Err("the checker's _pc must be a percentage, from 0 to 100".into()),
        };
    }
    let verdict = |accepted, prefixes: &[&str]| {
        let rest =
            prefixes.iter().find_map(|prefix| after_line_prefix(stderr, prefix)).unwrap_or(stderr);
        Ok(CheckerReply { accepted, message: message(rest), ..CheckerReply::default() })
    };
    match code {
        OK => verdict(true, &["ok "]),
        WA | PE if has_crashed(stderr) => Err("the checker crashed".into()),
        WA | PE | DIRT | UNEXPECTED_EOF => {
            verdict(false, &["wrong answer ", "wrong output format "])
        }
        FAIL => Err("the checker reported a fault in itself or in the case (FAIL)".into()),
        POINTS => {
            let rest = after_line_prefix(stderr, "points ").unwrap_or_default();
            let (points, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            let fault = "the checker's points must be a share of the case, from 0 to 1";
            Ok(partial(parse_score(points, 1.0).ok_or(fault)?, rest))
        }
        _ => Err(format!(
            "the checker exited with code {code}, which means nothing in the testlib protocol"
        )),
    }
}

/// A checker of CMS prints the share of the case, which the engine keeps as its multiplier.
fn read_cms(code: i32, raw: &CheckerOutput) -> Result<CheckerReply, String> {
    if code != 0 {
        return Err(format!("the checker exited with code {code}, but must exit with 0"));
    }
    let printed = raw.score_multiplier.as_deref().and_then(|text| text.lines().next());
    let credit = printed.and_then(|line| parse_score(line, 1.0));
    // CMS replaces such a word by its own sentence, which says no more than the verdict.
    let text = raw.stderr.lines().next().filter(|line| !line.starts_with("translate:"));
    let fault = "the checker must print a share of the case, from 0 to 1";
    Ok(partial(credit.ok_or(fault)?, text.unwrap_or_default()))
}

/// Python, Java, Node and Go end an uncaught error with a code that testlib has for a rejection.
fn has_crashed(stderr: &str) -> bool {
    const TRACES: [&str; 8] = [
        "Traceback (most recent call last):",
        "SyntaxError: ",
        "IndentationError: ",
        "TabError: ",
        "Exception in thread \"",
        "Error: Could not find or load main class",
        "Node.js v",
        "goroutine ",
    ];
    // A rejection may go on to quote the student's output.
    let mut own_lines =
        stderr.lines().take_while(|line| !line.to_lowercase().starts_with("wrong "));
    own_lines.any(|line| TRACES.iter().any(|trace| line.starts_with(trace)))
}

/// Only full credit is accepted; less is a wrong answer that still earns its share.
fn partial(credit: f64, text: &str) -> CheckerReply {
    let message = message(text);
    CheckerReply { accepted: credit == 1.0, credit: Some(credit), message, ..Default::default() }
}

/// What follows `prefix` on the first line that starts with it; debug lines may come before.
fn after_line_prefix<'a>(stderr: &'a str, prefix: &str) -> Option<&'a str> {
    let starts = stderr.match_indices('\n').map(|(end, _)| end + 1);
    std::iter::once(0).chain(starts).find_map(|start| stderr[start..].strip_prefix(prefix))
}

fn parse_score(text: &str, max: f64) -> Option<f64> {
    text.trim().parse().ok().filter(|number| (0.0..=max).contains(number))
}

fn message(text: &str) -> Option<String> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn raw(code: i32, stderr: &str) -> CheckerOutput {
        CheckerOutput {
            exit: Exit::Code(code),
            stderr: stderr.into(),
            team_message: None,
            judge_message: None,
            score: None,
            score_multiplier: None,
        }
    }

    #[test]
    fn kattis_prefers_the_message_for_the_team() {
        let mut raw = CheckerOutput { judge_message: Some("staff\n".into()), ..raw(43, "noise") };
        for (team, shown) in [(None, "staff"), (Some("\n"), "staff"), (Some("team\n"), "team")] {
            raw.team_message = team.map(Into::into);
            let reply = Protocol::Kattis.read_reply(&raw).unwrap();
            assert_eq!((reply.accepted, reply.message.as_deref()), (false, Some(shown)));
        }
    }

    #[test]
    fn kattis_scores_count_only_when_accepted() {
        let read = |code, multiplier: &str| {
            let (score, score_multiplier) = (Some("7\n".into()), Some(multiplier.into()));
            let raw = CheckerOutput { score, score_multiplier, ..raw(code, "") };
            Protocol::Kattis.read_reply(&raw).map(|reply| (reply.credit, reply.score))
        };
        assert_eq!(read(42, "0.5\n"), Ok((Some(0.5), Some(7.0))));
        assert_eq!(read(43, "0.5"), Ok((None, None)));
        for bad in ["1.5", "-1", "nan", "", "secret"] {
            assert!(!read(42, bad).unwrap_err().contains("secret"));
        }
    }

    #[test]
    fn testlib_replies_are_read() {
        let quoting = "wrong answer got\npartially correct (100)";
        for (code, stderr, accepted, credit, message) in [
            (0, "ok 3 numbers\n", true, None, Some("3 numbers")),
            (1, "debug\nwrong answer 1st differs", false, None, Some("1st differs")),
            (2, "wrong output format Expected integer", false, None, Some("Expected integer")),
            (7, "points 0.25 one of four", false, Some(0.25), Some("one of four")),
            (7, "points 1\n", true, Some(1.0), None),
            (0, "partially correct (0) none", false, Some(0.0), Some("none")),
            (3, "partially correct (3) ", false, Some(0.03), None),
            (90, "partially correct (40) ", false, Some(0.4), None),
            (1, quoting, false, None, Some("got\npartially correct (100)")),
        ] {
            let reply = Protocol::Testlib.read_reply(&raw(code, stderr)).unwrap();
            let read = (reply.accepted, reply.credit, reply.message.as_deref());
            assert_eq!(read, (accepted, credit, message), "{stderr}");
        }
    }

    #[test]
    fn a_checker_of_cms_prints_its_share() {
        let read = |code, printed: &str, stderr| {
            let raw = CheckerOutput { score_multiplier: Some(printed.into()), ..raw(code, stderr) };
            Protocol::Cms.read_reply(&raw).map(|it| (it.accepted, it.credit, it.message))
        };
        assert_eq!(read(0, "1.0\n", "translate:success"), Ok((true, Some(1.0), None)));
        assert_eq!(read(0, "0.5", "half\n"), Ok((false, Some(0.5), Some("half".into()))));
        assert!([read(1, "1", ""), read(0, "", ""), read(0, "30", "")].iter().all(Result::is_err));
    }

    #[test]
    fn a_crash_with_the_code_of_a_rejection_is_none() {
        let read = |code, stderr| Protocol::Testlib.read_reply(&raw(code, stderr));
        for (code, stderr) in [
            (1, "Traceback (most recent call last):\n  File \"c.py\", line 1\nNameError: x"),
            (1, "  File \"c.py\", line 1\n    (\nSyntaxError: '(' was never closed"),
            (1, "Exception in thread \"main\" java.lang.NullPointerException"),
            (1, "ReferenceError: x is not defined\n\nNode.js v20.0.0"),
            (2, "panic: boom\n\ngoroutine 1 [running]:"),
        ] {
            assert!(read(code, stderr).is_err(), "{stderr}");
        }
        assert!(read(1, "wrong answer: you print\nTraceback (most recent call last):").is_ok());
    }

    #[test]
    fn a_broken_protocol_is_an_error_that_quotes_nothing() {
        for (protocol, code, stderr) in [
            (Protocol::Kattis, 0, "secret"),
            (Protocol::Testlib, 3, "FAIL secret"),
            (Protocol::Testlib, 42, "secret"),
            (Protocol::Testlib, 7, "points 30 secret"),
            (Protocol::Testlib, 7, "points points_info=secret"),
            (Protocol::Testlib, 150, "partially correct (150) secret"),
        ] {
            assert!(!protocol.read_reply(&raw(code, stderr)).unwrap_err().contains("secret"));
        }
        let aborted = CheckerOutput { exit: Exit::Signal(libc::SIGABRT), ..raw(0, "") };
        assert!(Protocol::Kattis.read_reply(&aborted).unwrap_err().contains("SIGABRT"));
    }
}
