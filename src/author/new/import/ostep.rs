//! Reads tests as the OSTEP projects write them: `N.run`, with `N.out`, `N.err` and `N.rc`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use toml_edit::Value;

use super::shell;
use super::source::{Source, extension};
use crate::author::new::draft::{Case, Draft, OWN_ID, VISIBLE};
use crate::author::toml_value::{string, table};
use crate::error::Result;
use crate::load::Settings;
use crate::{disk, layout, text};

/// The files of a test that the tester reads itself.
const PARTS: [&str; 8] = ["run", "out", "err", "rc", "desc", "pre", "post", "other"];
/// The folder in which a test may write.
const SCRATCH: &str = "tests-out";
/// The tester has no limits, and some of its tests sleep.
const TIME: Duration = Duration::from_secs(10);
/// A longer file is data, which names no other.
const MAX_SCRIPT_BYTES: u64 = 64 * 1024;

pub fn is_marker(_: &Source, name: &Path) -> bool {
    name.ends_with("1.run")
}

pub fn read(source: &Source, _: &Path, _: &Settings) -> Result<Vec<Draft>> {
    let mut draft = Draft::default();
    // The tester stops at the first gap.
    let count = (1..).take_while(|number| source.has(format!("{number}.run"))).count();
    let runs = Vec::from_iter((1..=count).map(|number| line(source, number, "run")));
    let own = source.name();
    let home =
        if runs.iter().any(|run| run.contains(&format!("{own}/"))) { &own } else { layout::TESTS };
    let started = runs.iter().flat_map(|run| {
        run.split([' ', ';', '(', '|', '&', '\'', '"']).filter_map(|word| word.strip_prefix("./"))
    });
    let started = Vec::from_iter(started.filter(|name| !name.contains(['/', '.', '<', '>'])));
    let program = started.iter().max_by_key(|name| started.iter().filter(|it| it == name).count());
    let tests = Tests { source, home, program: program.copied().unwrap_or(OWN_ID) };
    for number in 1..=count {
        match tests.case(&mut draft, number) {
            Ok(case) => draft.add_case(case),
            Err(why) => draft.losses.push(format!("test {number} is left out: {why}")),
        }
    }
    for other in BTreeSet::from_iter(started.iter().filter(|name| **name != tests.program)) {
        draft.losses.push(format!("the tests also start ./{other}; add a [build] that makes it"));
    }
    draft.set("check", "mode", "exact");
    (draft.time, draft.wall) = (Some(TIME), Some(3 * TIME));
    draft.losses.extend(source.leftovers());
    Ok(vec![draft])
}

/// The tester joins the words of a command's file by single spaces.
fn line(source: &Source, number: usize, part: &str) -> String {
    let text = source.text(format!("{number}.{part}")).unwrap_or_default();
    Vec::from_iter(text.split_whitespace()).join(" ")
}

struct Tests<'a> {
    source: &'a Source,
    /// The folder by which the commands know the tests' files.
    home: &'a str,
    program: &'a str,
}

impl Tests<'_> {
    fn case(&self, draft: &mut Draft, number: usize) -> std::result::Result<Case, String> {
        let Self { source, home, .. } = *self;
        let [run, mut pre, mut post, description] =
            ["run", "pre", "post", "desc"].map(|part| line(source, number, part));
        let part = |part: &str| {
            source.take(format!("{number}.{part}")).ok_or(format!("it has no {number}.{part}"))
        };
        let bytes = |path: &Path| std::fs::read(path).map_err(|why| why.to_string());
        let (out, err, rc) = (part("out"), part("err"), part("rc"));
        let (out, err, code) = (out?, err?, rc.map(|_| line(source, number, "rc"))?);
        let code: u8 = code.parse().map_err(|_| format!("{number}.rc holds no exit code"))?;
        if run.contains("../") {
            return Err("it uses files outside the project's folder".into());
        }
        if ["out", "err", "rc"].iter().any(|part| pre.contains(&format!("{home}/{number}.{part}")))
        {
            pre.clear();
            draft.losses.push(format!("{number}.pre wrote that test's expected output anew; the stored one is used, so verify it"));
        }
        let (mut case, other) = (Case::new(VISIBLE, &number.to_string()), part("other").ok());
        // What a test cleans up goes anyway, unless it is compared.
        post = other.as_ref().map(|_| post).unwrap_or_default();
        let whole = format!("{pre} {run} {post}");
        let files = self.files_of(&whole, number)?;
        let own = |name: &PathBuf| format!("{home}/{}", name.display());
        for name in &files {
            source.copy_to(draft, name, format!("cases/{VISIBLE}/{}", own(name)));
        }
        match run
            .strip_prefix(&format!("./{}", self.program))
            .filter(|rest| rest.is_empty() || rest.starts_with(' '))
        {
            Some(args)
                if shell::is_simple(args)
                    && whole.trim() == run
                    && !run.contains(SCRATCH)
                    && shell::from_bash(args) == args =>
            {
                case.keys.extend((!args.is_empty()).then(|| ("args", args.trim().into())));
            }
            _ => case.set("run", self.command(&pre, &run, &post, whole.contains(SCRATCH))),
        }
        case.keys.extend(
            (!files.is_empty()).then(|| ("files", Value::from_iter(files.iter().map(own)))),
        );
        match disk::read_prefix(&out, MAX_SCRIPT_BYTES).map_err(|why| why.to_string())? {
            start if (start.len() as u64) < MAX_SCRIPT_BYTES => case.set_text("stdout", &start),
            _ => case
                .files
                .extend(source.copy(format!("{number}.out")).map(|it| (layout::ANSWERS[0], it))),
        }
        case.set_text("stderr", &bytes(&err)?);
        case.set("exit", i64::from(code));
        if other.is_some() {
            let name = format!("{number}.other");
            source.copy_to(draft, &name, format!("cases/{VISIBLE}/{name}"));
            case.set("creates", table(&format!("{SCRATCH}/{name}"), table("file", name.into())));
        }
        case.keys.extend((!description.is_empty()).then(|| ("hint", string(&description))));
        Ok(case)
    }

    fn command(&self, pre: &str, run: &str, post: &str, writes: bool) -> String {
        let mut command = String::from_iter(writes.then(|| format!("mkdir {SCRATCH}; ")));
        command.extend(
            (!pre.is_empty())
                .then(|| format!("{{ {}; }} >/dev/null 2>&1; ", pre.trim_end_matches(';'))),
        );
        command += run;
        if !post.is_empty() {
            command = format!(
                "{}; code=$?; ({post}) >/dev/null 2>&1; exit $code",
                command.trim_end_matches(';')
            );
        }
        let name = regex::Regex::new(&format!(r"\./{}($|[^\w./-])", regex::escape(self.program)));
        let start = format!("./{OWN_ID}${{1}}");
        let command =
            name.map_or(command.clone(), |name| name.replace_all(&command, start).into_owned());
        if shell::from_bash(&format!("{pre} {run} {post}")).starts_with("bash -c") {
            text::shell_words(["bash", "-c", &command])
        } else {
            command
        }
    }

    /// The files that `command` names, and those that they name in turn, as a script for a shell does.
    fn files_of(
        &self,
        command: &str,
        number: usize,
    ) -> std::result::Result<BTreeSet<PathBuf>, String> {
        let Self { source, home, .. } = *self;
        let (mut found, mut texts) = (BTreeSet::new(), vec![command.to_owned()]);
        while let Some(text) = texts.pop() {
            let is_command = text == command;
            let words = text.split(|c: char| c.is_whitespace() || ";&|<>()'\"`=".contains(c));
            let words = BTreeSet::from_iter(
                words.map(|word| word.trim_start_matches("./").trim_end_matches('/')),
            );
            let below = words.iter().filter_map(|word| word.strip_prefix(home)?.strip_prefix('/'));
            let globs = Vec::from_iter(
                below.filter_map(|it| globset::Glob::new(it).ok()).map(|it| it.compile_matcher()),
            );
            let is_named = |name: &&PathBuf| {
                let is_part = PARTS.contains(&&*extension(name));
                // A shell under test may have the tests' folder on its path.
                let is_bare =
                    !is_part && !is_command && name.to_str().is_some_and(|it| words.contains(it));
                is_bare
                    || name
                        .ancestors()
                        .any(|it| it != Path::new("") && globs.iter().any(|glob| glob.is_match(it)))
            };
            for name in source.files.iter().filter(is_named) {
                let is_small = source
                    .take(name)
                    .and_then(|it| it.metadata().ok())
                    .is_some_and(|it| it.len() < MAX_SCRIPT_BYTES);
                texts.extend((found.insert(name.clone()) && is_small).then(|| source.peek(name)));
            }
        }
        // A test may mean a file to be absent, but hardly one whose contents it expects.
        let input = format!("{number}.in");
        let is_lost = shell::names(command).any(|it| it == Path::new(home).join(&input))
            && !source.has(&input)
            && line(source, number, "rc") == "0";
        if is_lost { Err(format!("it has no {input}")) } else { Ok(found) }
    }
}
