//! Starts a problem: a small one that verifies at once, or one made of what another grader had.

mod draft;
mod example;
mod import;
mod starter;
mod trial;
mod writing;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::{At, Details, Error, Result};
use crate::framework::Framework;
use crate::load::{Course, Settings};
use crate::model::is_program_name;
use crate::text;
use draft::{CANDIDATE, CaseCounts, Draft, first_free};

/// Where imported code goes that fails its tests. No command reads this folder, so nothing leaks.
const ORIGINAL: &str = "original";
const MAX_CAUSE_CHARS: usize = 200;

/// What a new problem is made from.
pub enum Start<'a> {
    /// The example problem, with its reference in this language or in any that is installed.
    Example(Option<&'a str>),
    /// The cases, or another grader's tests, in this file, folder or archive.
    Import(&'a Path),
    /// This framework's example, or else the tests in this folder or archive.
    Tests(&'a str, Option<&'a Path>),
}

/// What was made, as `judge new` reports it.
#[derive(Default, Serialize)]
pub struct Created {
    pub path: String,
    #[serde(flatten)]
    pub counts: CaseCounts,
    /// The path of the reference solution, from the problem's folder.
    pub reference: Option<String>,
    /// How many files hold unit tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_files: Option<usize>,
    /// The grader whose files were imported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<&'static str>,
    pub warnings: Vec<String>,
    /// The further problems of a source that holds several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Created>,
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    pub advice: Vec<String>,
    #[serde(skip)]
    pub has_statement: bool,
    /// Whether a solution is a folder, since the problem names several files.
    #[serde(skip)]
    pub takes_folders: bool,
}

/// The course's problems folder and settings. Where there is no course, this is one to begin.
fn find_folder(problems: Option<&Path>) -> Result<(PathBuf, Settings)> {
    let here = std::env::current_dir().unwrap_or_default();
    let is_in_course = || here.ancestors().any(Course::is_course) || Course::is_problem(&here);
    let folder = match problems {
        Some(folder) if !folder.exists() => folder,
        None if !is_in_course() => Path::new("problems"),
        _ => return Course::find(problems).map(|course| (course.folder, course.settings)),
    };
    Ok((folder.to_owned(), Settings::of(folder.parent().unwrap_or(folder))?))
}

/// Makes the problem `id`, whole or not at all. `problems` is the folder for it, if one was named.
/// A source that holds several problems gives each an id that begins with `id`.
pub fn create(problems: Option<&Path>, id: &str, start: &Start<'_>) -> Result<Created> {
    let (folder, settings) = &find_folder(problems)?;
    let is_forbidden = |c: char| c == '/' || c == '\\' || text::is_unsafe(c);
    if id.trim().is_empty() || id.starts_with(['.', '-']) || id.contains(is_forbidden) {
        return Err(Error::new(format!("`{id}` cannot be a problem's id"))
            .hint("give a plain name, such as word-count; --problems DIR says where it goes"));
    }
    check_free(&folder.join(id))?;
    let imported = match start {
        Start::Example(language) => example::draft(*language, settings).into(),
        Start::Import(from) => import::read(from, id, settings)?,
        Start::Tests(name, None) => starter::draft(framework(settings, name)?, id)?.into(),
        Start::Tests(name, Some(from)) => import::read_tests(from, framework(settings, name)?)?,
    };
    let folder_is_new = !folder.exists();
    fs::create_dir_all(folder).at("create", folder)?;
    let created = make_all(folder, id, imported, start, settings);
    if created.is_err() && folder_is_new {
        // Left behind, it would make a course of the folder around it.
        let _ = fs::remove_dir(folder);
    }
    created
}

fn check_free(dir: &Path) -> Result<()> {
    let is_empty = fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_none());
    if fs::symlink_metadata(dir).is_ok() && !is_empty {
        let hint = "choose another id, or move it away first";
        return Err(Error::about(dir, "already exists").hint(hint));
    }
    Ok(())
}

/// Writes the problems in a scratch folder, and then moves them into place.
fn make_all(
    folder: &Path,
    id: &str,
    mut imported: import::Imported,
    start: &Start<'_>,
    settings: &Settings,
) -> Result<Created> {
    let scratch = tempfile::Builder::new().prefix(".judge-").tempdir_in(folder);
    let scratch = scratch.at("write in", folder)?;
    let (drafts, mut taken, mut made) =
        (std::mem::take(&mut imported.drafts), HashSet::new(), vec![]);
    let is_alone = drafts.len() == 1;
    for draft in drafts {
        let own = if is_alone { id.to_owned() } else { import::id_for(id, &draft.label) };
        let id = first_free(&own, |id| taken.insert(id.to_owned()));
        let (dir, place) = (scratch.path().join(&id), folder.join(&id));
        check_free(&place)?;
        let mut created = make(&dir, &id, draft, start, settings)?;
        for warning in created.warnings.iter_mut().chain(&mut created.advice) {
            let real = dir.canonicalize().unwrap_or(dir.clone());
            for written in [&real, &dir] {
                *warning = warning.replace(&text::path(written), &text::path(&place));
            }
        }
        if !is_alone {
            created.warnings.iter_mut().for_each(|it| *it = format!("{id}: {it}"));
        }
        made.push(Created { path: text::path(&place), format: imported.format, id, ..created });
    }
    for Created { id, .. } in &made {
        // This fails, rather than replace a folder that has come to hold something.
        fs::rename(scratch.path().join(id), folder.join(id)).at("create", &folder.join(id))?;
    }
    let mut first = made.remove(0);
    first.warnings.splice(..0, imported.warnings);
    Ok(Created { others: made, ..first })
}

fn make(
    dir: &Path,
    id: &str,
    mut draft: Draft,
    start: &Start<'_>,
    settings: &Settings,
) -> Result<Created> {
    let scratch = dir.parent().unwrap_or(dir);
    if draft.names_own_id() && !is_program_name(id) {
        return Err(Error::new(format!("`{id}` cannot stand in this problem's commands"))
            .hint("choose an id of ASCII letters, digits, - and _"));
    }
    trial::generate(&mut draft, settings, scratch);
    draft.write(dir, id, settings.limits)?;
    let reference = draft.files.keys().filter_map(|name| name.strip_prefix("solutions").ok());
    let mut reference = reference.filter_map(|name| name.iter().next()?.to_str());
    let reference = reference.find(|name| name.split('.').next() == Some("reference"));
    let mut created = Created {
        counts: draft.counts(),
        reference: reference.map(|name| format!("solutions/{name}")),
        test_files: draft.test_files,
        has_statement: draft.statement.is_some(),
        warnings: [draft.losses, draft.warnings].concat(),
        advice: draft.advice,
        ..Created::default()
    };
    match start {
        Start::Tests(name, None) => match trial::try_example(dir, settings) {
            Ok(cases) => created.counts.cases = cases,
            Err(_) if works_under_own_id(scratch, name, settings)? => {
                let cause = "it is a keyword there, or the name of something else";
                return Err(starter::unfit(id, name).cause(cause));
            }
            Err(why) => created.warnings.push(format!("the example does not work here yet: {why}")),
        },
        Start::Import(_) => try_import(dir, settings, &mut created)?,
        _ => {}
    }
    Ok(created)
}

/// The code beside a course's tests may be a solution or a stub. Only a run can tell.
fn try_import(dir: &Path, settings: &Settings, created: &mut Created) -> Result<()> {
    match trial::load(dir, settings) {
        Ok((_, problems)) => created.takes_folders = problems.iter().any(|it| it.submit.len() > 1),
        Err(why) => created.warnings.push(format!("the problem needs mending: {why}")),
    }
    let candidate = dir.join(CANDIDATE);
    if !candidate.is_dir() {
        return Ok(());
    }
    match trial::try_imported(dir, settings) {
        Ok(cases) => created.counts.cases = cases,
        Err(why) => {
            fs::rename(&candidate, dir.join(ORIGINAL)).at("move", &candidate)?;
            created.reference = None;
            let Details { message, cause, .. } = why.details();
            let cause = cause
                .iter()
                .map(|it| text::shorten(it.lines().next().unwrap_or_default(), MAX_CAUSE_CHARS));
            let why = cause.fold(message.clone(), |message, cause| format!("{message}: {cause}"));
            created.advice.push(format!(
                "The code that came with the tests is in {ORIGINAL}/. Rename that to starter/ if \
                 students begin from it and it holds no solution. It is not the reference, since {}",
                why.replace(CANDIDATE, ORIGINAL)
            ));
        }
    }
    Ok(())
}

fn framework<'a>(settings: &'a Settings, name: &str) -> Result<&'a dyn Framework> {
    settings.framework(name).map(|it| &**it).ok_or_else(|| {
        let ids = text::list(settings.frameworks.iter().map(|it| it.about().id));
        Error::new(format!("unknown framework `{name}`")).hint(format!("use one of: {ids}"))
    })
}

/// Each language and library reserves its own names. A trial tells them from a fault of the machine.
fn works_under_own_id(scratch: &Path, name: &str, settings: &Settings) -> Result<bool> {
    let (id, dir) = (starter::OWN_ID, scratch.join(".control").join(starter::OWN_ID));
    starter::draft(framework(settings, name)?, id)?.write(&dir, id, settings.limits)?;
    Ok(trial::try_example(&dir, settings).is_ok())
}
