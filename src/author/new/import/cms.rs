//! Imports a task in the Italian format of CMS, which `task.yaml` and `gen/GEN` describe.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::source::{Source, extension, is_hidden};
use super::subtasks::{self, Subtask, Test};
use crate::author::new::draft::{Content, Draft, Group};
use crate::author::toml_value::number;
use crate::disk::name_of;
use crate::error::Result;
use crate::language::Languages;
use crate::load::Settings;
use crate::text;
use crate::units::{parse_size, parse_time};

const GEN: &str = "gen/GEN";
/// Contestants see the files in these folders, so a test that is copied from one is a sample.
const PUBLIC_FOLDERS: [&str; 4] = ["statement", "testo", "att", "attachments"];

/// What `gen/GEN` says.
#[derive(Default)]
struct GenFile {
    tests: Vec<Input>,
    /// For each subtask, its points and how many tests it has.
    subtasks: Vec<(f64, usize)>,
}

enum Input {
    Copied(PathBuf),
    /// The generator makes it, with these arguments.
    Generated(String),
}

pub fn is_marker(source: &Source, name: &Path) -> bool {
    let has_parts =
        |part: &str| source.files.iter().any(|it| it.starts_with(name.with_file_name(part)));
    ["task.yaml", "task.yml"].iter().any(|it| name.ends_with(it))
        && (has_parts("input") || has_parts(GEN) || source.peek(name).contains("time_limit"))
}

pub fn read(source: &Source, name: &Path, settings: &Settings) -> Result<Vec<Draft>> {
    let task = source.yaml::<Option<Value>>(name)?.unwrap_or_default();
    let (languages, mut draft) = (&settings.languages, Draft::default());
    let program = |stems: [&str; 2]| {
        let mut names = source
            .files
            .iter()
            .filter(|it| stems.iter().any(|stem| it.with_extension("") == Path::new(stem)));
        names.clone().find(|it| languages.of(it).is_some()).or(names.next())
    };
    if task["output_only"] == true || program(["check/manager", "cor/manager"]).is_some() {
        let loss = "only tasks of the type Batch are read, and not OutputOnly or Communication";
        draft.losses.push(loss.into());
        return Ok(vec![draft]);
    }
    let key = |names: [&str; 2]| names.iter().map(|name| &task[name]).find(|it| !it.is_null());
    let written = |names| key(names).map(|it| it.as_str().map_or(it.to_string(), String::from));
    draft.title = written(["title", "nome"]);
    draft.time = written(["time_limit", "timeout"]).and_then(|it| parse_time(&it).ok());
    draft.memory = written(["memory_limit", "memlimit"]).and_then(|it| parse_size(&it).ok());
    io_files(&mut draft, source, &task);

    let checker = program(["check/checker", "cor/correttore"]);
    match checker.filter(|it| languages.of(it).is_some()) {
        Some(name) => {
            let new = subtasks::add_program(&mut draft, source, name, "checker");
            new.into_iter().for_each(|new| draft.set("check", "program", new));
            draft.set("check", "protocol", "cms");
            let beside = source.files.iter().filter(|it| it.parent() == name.parent());
            subtasks::add_headers(&mut draft, source, languages, beside, "");
            source.take(name.with_extension(""));
        }
        None => {
            draft.set("check", "mode", "fields");
            let loss = |it: &PathBuf| {
                format!("the checker {} has no source in a known language", it.display())
            };
            draft.losses.extend(checker.map(loss));
        }
    }
    let listed = GenFile::of(&source.text(GEN).unwrap_or_default());
    let stated = task["n_input"].as_u64().and_then(|it| u16::try_from(it).ok()).map(usize::from);
    let tests =
        tests(&mut draft, source, &listed, stated, program(["gen/generator", "gen/generatore"]));
    score(&mut draft, &task, listed, tests, checker.is_some());
    programs(&mut draft, source, languages);
    let statements = ["statement/statement.md", "statement/testo.md", "testo/testo.md"];
    draft.statement = statements.iter().find_map(|name| source.text(name).ok());
    source.pass_over(|name| {
        is_hidden(name) || ["statement", "testo", "gen"].iter().any(|it| name.starts_with(it))
    });
    draft.losses.extend(source.leftovers());
    Ok(vec![draft])
}

/// CMS falls back on files, but many tasks that leave the keys out mean stdin. Their solutions tell.
fn io_files(draft: &mut Draft, source: &Source, task: &Value) {
    for (side, keys) in
        [("input", ["infile", "input_file"]), ("output", ["outfile", "output_file"])]
    {
        let usual = format!("{side}.txt");
        let mut solutions = source.files.iter().filter(|it| it.starts_with("sol"));
        match keys.iter().find_map(|key| task.get(key)).map(Value::as_str) {
            Some(None | Some("")) => {}
            Some(Some(name)) => draft.set("io", side, name),
            None if solutions.any(|it| source.peek(it).contains(&usual)) => {
                draft.set("io", side, usual)
            }
            None => draft.losses.push(format!(
                "task.yaml has no `{}` and no solution opens {usual}, so no file is used; if \
                 programs need it, write {side} = \"{usual}\" under [io]",
                keys[0]
            )),
        }
    }
}

impl GenFile {
    fn of(text: &str) -> Self {
        let mut listed = Self::default();
        for line in text.lines() {
            let (args, comment) = line.split_once('#').unwrap_or((line, ""));
            if let Some(points) = comment.trim().strip_prefix("ST:") {
                listed.subtasks.push((points.trim().parse().unwrap_or(0.0), 0));
                continue;
            }
            listed.tests.push(match comment.trim().strip_prefix("COPY:") {
                Some(name) => Input::Copied(name.trim().into()),
                None if args.trim().is_empty() => continue,
                None => Input::Generated(args.into()),
            });
            listed.subtasks.last_mut().into_iter().for_each(|(_, count)| *count += 1);
        }
        listed
    }
}

/// Each test in order, or nothing where its input is absent.
fn tests(
    draft: &mut Draft,
    source: &Source,
    listed: &GenFile,
    stated: Option<usize>,
    generator: Option<&PathBuf>,
) -> Vec<Option<Test>> {
    let numbered = |side: &str| {
        let number =
            |name: &PathBuf| name_of(name).strip_prefix(side)?.strip_suffix(".txt")?.parse().ok();
        let own = source.files.iter().filter(|name| name.parent() == Some(Path::new(side)));
        own.filter_map(|name| Some((number(name)?, name)))
            .collect::<std::collections::BTreeMap<u16, _>>()
    };
    let (inputs, answers) = (numbered("input"), numbered("output"));
    let present = inputs.keys().next_back().map_or(0, |last| usize::from(*last) + 1);
    let count = Some(listed.tests.len()).filter(|it| *it > 0).or(stated).unwrap_or(present);
    let test = |index: usize| {
        let (key, planned) = (u16::try_from(index).ok()?, listed.tests.get(index));
        let input =
            inputs.get(&key).and_then(|name| source.copy(name)).or_else(|| match planned? {
                Input::Copied(name) => source.copy(name),
                Input::Generated(args) => {
                    Some(Content::Generated(source.take(generator?)?, shlex::split(args)?))
                }
            })?;
        let is_public = |name: &PathBuf| PUBLIC_FOLDERS.iter().any(|it| name.starts_with(it));
        let is_sample = matches!(planned, Some(Input::Copied(name)) if is_public(name));
        let answer = answers.get(&key).and_then(|name| source.copy(name));
        Some(Test { name: index.to_string(), input, answer, is_sample, points: None })
    };
    let tests = Vec::from_iter((0..count).map(test));
    let absent = text::list((0..count).filter(|&index| tests[index].is_none()));
    draft
        .losses
        .extend((!absent.is_empty()).then(|| format!("these tests have no input: {absent}")));
    tests
}

fn score(
    draft: &mut Draft,
    task: &Value,
    mut listed: GenFile,
    tests: Vec<Option<Test>>,
    has_checker: bool,
) {
    let (kind, parameters) = (task["score_type"].as_str(), &task["score_type_parameters"]);
    let subtask = |it: &Value| Some((it[0].as_f64()?, usize::try_from(it[1].as_u64()?).ok()?));
    let stated = parameters.as_array().and_then(|all| all.iter().map(subtask).collect());
    let mut total = task["total_value"].as_f64().unwrap_or(100.0);
    match (kind, stated, parameters.as_f64()) {
        (Some("GroupMin"), Some(stated), _) => listed.subtasks = stated,
        (Some("GroupMul"), Some(stated), _) if !has_checker => listed.subtasks = stated,
        (Some("Sum"), _, Some(each)) => {
            (listed.subtasks, total) = (Vec::new(), each * tests.len() as f64)
        }
        (Some(kind), ..) if !parameters.is_null() => {
            draft
                .losses
                .push(format!("the score type {kind} is not imported with these parameters"));
        }
        _ => {}
    }
    let mut tests = tests.into_iter();
    if listed.subtasks.is_empty() {
        // Under CMS a sample has its share of the points too.
        let tests = Vec::from_iter(tests.flatten());
        if tests.iter().all(|test| !test.is_sample) {
            draft.set("", "points", number(total));
            return subtasks::add_plain(draft, tests);
        }
        let group = Group { name: "tests".into(), points: total, ..Group::default() };
        return subtasks::add(draft, vec![Subtask { group, tests }]);
    }
    let scoring = Some(if has_checker { "min" } else { "all" });
    let subtask = |((points, count), number): ((f64, usize), usize)| Subtask {
        group: Group { name: number.to_string(), points, scoring, ..Group::default() },
        tests: tests.by_ref().take(count).flatten().collect(),
    };
    subtasks::add(draft, listed.subtasks.into_iter().zip(1..).map(subtask).collect());
    let rest = text::list(tests.flatten().map(|test| test.name));
    draft
        .losses
        .extend((!rest.is_empty()).then(|| format!("these tests are in no subtask: {rest}")));
}

fn programs(draft: &mut Draft, source: &Source, languages: &Languages) {
    let in_folder =
        source.files.iter().filter(|it| it.starts_with("sol") || it.starts_with("managers"));
    let is_grader = |name: &Path| name.file_stem() == Some("grader".as_ref());
    let has_grader = in_folder.clone().any(|it| is_grader(it));
    let (given, solutions): (Vec<_>, Vec<_>) = in_folder.cloned().partition(|name| {
        has_grader && (is_grader(name) || languages.iter().any(|it| it.is_header(name)))
    });
    subtasks::add_graders(draft, source, languages, &given);
    let mut has_reference = false;
    for name in solutions.iter().filter(|name| languages.of(name).is_some()) {
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        let is_official = ["solution", "soluzione"].contains(&&*stem);
        let is_reference = is_official && !std::mem::replace(&mut has_reference, true);
        let new = format!("solutions/{}", if is_reference { "reference" } else { &stem });
        subtasks::add_program(draft, source, name, &new);
        if is_official && !is_reference {
            draft.set("solutions", &format!("{stem}.{}", extension(name)), "AC");
        }
    }
    // A solution in a language that is not known here changes no verdict.
    source.pass_over(|name| solutions.iter().any(|it| it == name));
}
