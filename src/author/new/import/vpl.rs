//! Makes a problem of the cases of Moodle's Virtual Programming Lab.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use toml_edit::Value;

use super::regexes::{self, Dialect};
use super::shell_test::Site;
use super::source::{Source, extension, naming};
use super::vpl_cases::{Written, parse};
use super::{data_files, repository, shell};
use crate::author::new::draft::{Case, Draft, Group, HIDDEN, OWN_ID, VISIBLE};
use crate::author::toml_value::{number, string};
use crate::disk::name_of;
use crate::error::Result;
use crate::language::Languages;
use crate::load::Settings;
use crate::text;

const CHECKER: &str = include_str!("vpl_checker.py");
/// These are settings of the activity, which the file does not hold. They are Moodle's defaults.
const GRADE: f64 = 10.0;
const TOTAL_SECONDS: u64 = 20;
/// VPL refuses to run cases that would get less.
const MIN_SECONDS: u64 = 2;
/// Reductions whose sum is this near to the grade share it out.
const GRADE_ROUNDING: f64 = 1e-6;
const OWN_PROGRAM: &str = "./vpl_test";

pub fn is_marker(_: &Source, name: &Path) -> bool {
    extension(name) == "cases" || name_of(name).starts_with("vpl_evaluate.cases")
}

pub fn read(source: &Source, name: &Path, settings: &Settings) -> Result<Vec<Draft>> {
    let text = source.text(name)?;
    let (cases, unknown) = parse(&text);
    let mut variations = BTreeSet::from_iter(cases.iter().map(|case| &*case.variation));
    variations.retain(|name| !name.is_empty());
    let is_varied = !variations.is_empty();
    let draft = |variation: &str| {
        let own = Vec::from_iter(
            cases.iter().filter(|it| it.variation.is_empty() || it.variation == variation),
        );
        let mut draft = Draft::default();
        draft.label = variation.into();
        draft.losses.extend(
            (!unknown.is_empty())
                .then(|| format!("these keys are not imported: {}", text::list(&unknown))),
        );
        add_cases(&mut draft, &own);
        add_files(&mut draft, source, settings, &own);
        draft
    };
    Ok(if is_varied { variations.into_iter().map(draft).collect() } else { vec![draft("")] })
}

impl Written {
    /// Whether it starts something other than the student's program, such as a file of unit tests.
    fn has_own_program(&self) -> bool {
        !["", OWN_PROGRAM].contains(&&*self.program)
    }

    fn command(&self, start: &str) -> String {
        let program = if self.has_own_program() {
            text::shell_words([self.program.trim_start_matches("/usr/bin/")])
        } else {
            start.into()
        };
        let args = shlex::split(&self.args)
            .unwrap_or_else(|| self.args.split_whitespace().map(Into::into).collect());
        format!("{program} {}", text::shell_words(args)).trim_end().into()
    }

    fn cost(&self, cases: usize) -> f64 {
        let amount = self
            .reduction
            .trim_end_matches(['%', ' '])
            .parse::<f64>()
            .ok()
            .filter(|it| it.is_finite());
        let scale = if self.reduction.ends_with('%') { GRADE / 100.0 } else { 1.0 };
        amount.map_or(GRADE / cases as f64, |amount| amount.max(0.0) * scale)
    }
}

fn add_cases(draft: &mut Draft, cases: &[&Written]) {
    let start = format!("./{OWN_ID}");
    let costs = Vec::from_iter(cases.iter().map(|case| case.cost(cases.len())));
    let is_shared = (costs.iter().sum::<f64>() - GRADE).abs() < GRADE_ROUNDING;
    let scoring = match is_shared {
        true => None,
        false if costs.iter().all(|cost| *cost >= GRADE) => Some("all"),
        false => Some("deduct"),
    };
    let is_weighted =
        scoring == Some("deduct") || (is_shared && costs.iter().any(|cost| *cost != costs[0]));
    let mut set_aside = 0.0;
    let runs_others = cases.iter().any(|case| case.has_own_program());
    for ((written, cost), place) in cases.iter().zip(costs).zip(1..) {
        let name = if written.name.is_empty() { format!("{place}") } else { written.name.clone() };
        // Behind such a message, VPL keeps the input and the expected output to itself.
        let folder =
            if written.message.is_empty() { VISIBLE.into() } else { format!("{VISIBLE}/{HIDDEN}") };
        let mut case = Case::new(&folder, &name);
        let made = match runs_others && !written.has_own_program() {
            true => Err("it starts the student's program, and other cases start another".into()),
            false => expect(draft, &mut case, written, &written.command(&start)),
        };
        if let Err(why) = made {
            draft
                .losses
                .push(format!("the case `{name}` is left out, and costs nobody points: {why}"));
            set_aside += if is_shared { cost } else { 0.0 };
            continue;
        }
        case.keys.extend(is_weighted.then(|| ("weight", number(cost))));
        case.keys.extend((!written.message.is_empty()).then(|| ("hint", string(&written.message))));
        draft.add_case(case);
    }
    if cases.iter().any(|case| !case.message.is_empty()) {
        draft.losses.push(format!("a case with a `Fail message` is hidden, so students do not see that; move it out of {HIDDEN}/ to show both"));
    }
    if cases.iter().any(|case| !case.reduction.is_empty() && !case.reduction.ends_with('%')) {
        draft.advice.push(format!("The activity's maximum grade is taken to be {GRADE}. If it is another, set `points`, and scoring = \"deduct\"."));
    }
    draft.groups.push(Group {
        name: VISIBLE.into(),
        points: GRADE - set_aside,
        scoring,
        ..Group::default()
    });
    let manual = Some("These are the points of the cases that are left out.".into());
    draft.groups.extend((set_aside > 0.0).then(|| Group {
        name: "manual".into(),
        points: set_aside,
        manual,
        ..Group::default()
    }));
    let seconds = (TOTAL_SECONDS / cases.len().max(1) as u64).max(MIN_SECONDS);
    draft.time = Some(Duration::from_secs(seconds));
}

/// The pattern and the flags of an output that is written as `/pattern/flags`.
fn as_regex(output: &str) -> Option<(&str, &str)> {
    output.trim().strip_prefix('/').filter(|rest| rest.len() > 1)?.rsplit_once('/')
}

fn expect(
    draft: &mut Draft,
    case: &mut Case,
    written: &Written,
    command: &str,
) -> std::result::Result<(), String> {
    // The newer evaluator wants both the output and a code that is written as negative.
    let (either, both) = match written.exit {
        Some(code) if code < 0 || written.outputs.is_empty() => (None, Some(code.saturating_abs())),
        code => (code, None),
    };
    // A terminal shows both streams.
    let report = if either.is_some() { "; echo \"[exit $?]\"" } else { "" };
    case.set("run", format!("{command} 2>&1{report}"));
    if !written.input.is_empty() {
        case.set_text("stdin", written.input.as_bytes());
    }
    match (&written.outputs[..], either) {
        ([], _) if both.is_none() => return Err("it expects nothing".into()),
        ([], _) => {}
        ([only], None) if as_regex(only).is_some() => {
            let (pattern, flags) = as_regex(only).unwrap_or_default();
            let flags = format!(
                "{}{}",
                if flags.contains('i') { "i" } else { "" },
                if flags.contains('m') { "" } else { "s-m" }
            );
            case.set("stdout", regexes::expectation(pattern, Dialect::Posix, &flags)?);
        }
        (outputs, _) => {
            let mut others = Vec::from_iter(
                outputs.iter().cloned().chain(either.map(|code| format!("[exit {code}]"))),
            );
            let plain = others
                .iter()
                .position(|it| as_regex(it).is_none())
                .ok_or("it has several patterns; join them with |")?;
            let first = others.remove(plain);
            let quoted = |start: &str| first.trim().strip_prefix(start)?.strip_suffix('"');
            let (kind, text) = match (quoted("\""), quoted("*\"")) {
                (Some(text), _) => (Some("--exact"), text.into()),
                (_, Some(text)) => (Some("--ending"), text.into()),
                _ => (None, first.trim().to_owned() + "\n"),
            };
            case.set_text("stdout", text.as_bytes());
            let args = Vec::from_iter(
                kind.into_iter().chain(others.iter().map(|it| it.trim())).map(string),
            );
            case.keys.extend((!args.is_empty()).then(|| ("checker_args", Value::from_iter(args))));
            draft.set("check", "program", "checker.py");
            draft.add_file("checker.py", CHECKER);
        }
    }
    case.set("exit", both.map_or("any".into(), Value::from));
    Ok(())
}

fn add_files(draft: &mut Draft, source: &Source, settings: &Settings, cases: &[&Written]) {
    let is_script = |name: &Path| {
        extension(name) == "sh"
            && name_of(name).contains("vpl_")
            && !name_of(name).contains("debug")
    };
    draft.losses.extend(naming(
        "these scripts are not imported, and may change verdicts or scores",
        source.written().filter(|it| is_script(it)),
    ));
    repository::add_statement(draft, source);
    if cases.iter().any(|case| case.has_own_program()) {
        let commands = Vec::from_iter(cases.iter().map(|case| case.command("")));
        repository::add_tests(
            draft,
            Site { source, settings, is_public: true, shares_files: true },
            &commands,
        );
        draft.extend("needs", "programs", commands.iter().flat_map(|it| shell::needs(it)));
        draft.set("build", "run", false);
    } else {
        add_code_and_data(draft, source, &settings.languages, cases);
    }
}

/// Takes the sources as a solution to try, and the files that they or the cases name as data.
fn add_code_and_data(
    draft: &mut Draft,
    source: &Source,
    languages: &Languages,
    cases: &[&Written],
) {
    repository::add_candidate(draft, source, languages, |name| {
        languages.iter().any(|it| it.is_code(name))
    });
    let code =
        source.written().filter(|name| languages.of(name).is_some()).map(|name| source.peek(name));
    let texts = Vec::from_iter(
        cases.iter().map(|case| format!("{} {}", case.input, case.args)).chain(code),
    );
    let is_data =
        |name: &Path| languages.iter().all(|it| !it.is_code(name)) && name.extension().is_some();
    let is_named = |name: &Path| texts.iter().any(|it| it.contains(&name_of(name)));
    let data = source.written().filter(|name| is_data(name) && is_named(name));
    data_files::add(draft, source.copies(data));
    let is_document =
        |name: &Path| ["md", "html", "pdf", "sh", "class"].contains(&&*extension(name));
    let left = source
        .written()
        .filter(|name| is_data(name) && !is_document(name) && !source.is_used(name));
    draft.losses.extend(naming(
        "not imported; copy those that programs open, and list them in `files`",
        left,
    ));
    if source.written().filter(|name| languages.of(name).is_some()).count() > 1 {
        draft.advice.push("If VPL added some of the sources to every submission, copy those to include/LANGUAGE/.".into());
    }
}
