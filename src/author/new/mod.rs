//! Starts a problem: a small one that verifies at once, or one made of another judge's cases.

mod import;
mod layout;

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::{At, Error, Result};
use crate::language::Tool;
use crate::problem::{Limits, Settings};
use crate::text;
use crate::units::{MIB, show_size};

/// Each language's reference solution with its ending, in the order of preference.
const REFERENCES: [(&str, &str, &str); 7] = [
    ("rust", "rs", include_str!("template/reference.rs")),
    ("c", "c", include_str!("template/reference.c")),
    ("cpp", "cpp", include_str!("template/reference.cpp")),
    ("python", "py", include_str!("template/reference.py")),
    ("java", "java", include_str!("template/reference.java")),
    ("go", "go", include_str!("template/reference.go")),
    ("javascript", "js", include_str!("template/reference.js")),
];

const CASES: [(&str, i64, i64); 3] = [
    ("sample/1", 1, 2),
    ("secret/negative", -7, 4),
    ("secret/large", 2_000_000_000, 1_999_999_999),
];

const TASK: &str = "Read two integers `a` and `b` from one line, and print their sum.

Each lies between -2,000,000,000 and 2,000,000,000.";

pub enum Start<'a> {
    /// With its reference in this language, or in any that is installed.
    Example(Option<&'a str>),
    Cases(&'a Path),
}

#[derive(Debug, Default, Serialize)]
pub struct Created {
    pub path: String,
    pub cases: usize,
    pub samples: usize,
    /// How many cases lack their expected output.
    pub unanswered: usize,
    /// Below the problem's folder.
    pub reference: Option<String>,
    pub warnings: Vec<String>,
}

pub fn languages() -> [&'static str; 7] {
    REFERENCES.map(|(id, ..)| id)
}

/// Makes the problem `id` in `folder`, whole or not at all.
pub fn create(folder: &Path, id: &str, start: &Start<'_>, settings: &Settings) -> Result<Created> {
    let is_odd = |c: char| c == '/' || c == '\\' || text::is_unsafe(c) || c.is_control();
    if id.trim().is_empty() || id.starts_with(['.', '-']) || id.contains(is_odd) {
        return Err(Error::new(format!("`{id}` cannot be a problem's id"))
            .hint("give a plain name, such as word-count; --problems DIR says where it goes"));
    }
    let dir = folder.join(id);
    let is_empty = fs::read_dir(&dir).is_ok_and(|mut entries| entries.next().is_none());
    if fs::symlink_metadata(&dir).is_ok() && !is_empty {
        return Err(Error::new(format!("{} already exists", text::path(&dir)))
            .hint("choose another id, or move it away first"));
    }
    let folder_is_new = !folder.exists();
    fs::create_dir_all(folder).at("create", folder)?;
    let created = make(folder, id, start, settings);
    if created.is_err() && folder_is_new {
        // Left behind, it would make a course of the folder around it.
        let _ = fs::remove_dir(folder);
    }
    created
}

fn make(folder: &Path, id: &str, start: &Start<'_>, settings: &Settings) -> Result<Created> {
    let scratch = tempfile::Builder::new().prefix(".judge-").tempdir_in(folder);
    let scratch = scratch.at("write in", folder)?;
    let (draft, dir) = (scratch.path().join("problem"), folder.join(id));
    let (mut created, mut limits) = (Created::default(), settings.limits);
    let task = match start {
        Start::Example(language) => {
            example(&draft, *language, settings, &mut created).map(|()| TASK)?
        }
        Start::Cases(from) => {
            import::import(from, &draft.join("cases"), &mut created, &mut limits)?;
            fs::create_dir(draft.join("solutions")).at("write in", folder)?;
            "Say here what the program reads, and what it must print."
        }
    };
    write(draft.join("statement.md"), &format!("# {id}\n\n{task}\n"))?;
    write(draft.join("problem.toml"), &spec(id, limits, settings.limits))?;
    // This fails, rather than replace a folder that has come to hold something.
    fs::rename(&draft, &dir).at("create", &dir)?;
    Ok(Created { path: text::path(&dir), ..created })
}

fn example(
    draft: &Path,
    language: Option<&str>,
    settings: &Settings,
    created: &mut Created,
) -> Result<()> {
    let is_installed = |id: &str| {
        let language = settings.languages.get(id);
        language.is_some_and(|it| it.tools().iter().all(|name| Tool::find(name).is_some()))
    };
    let suits = |id: &str| language.map_or_else(|| is_installed(id), |asked| asked == id);
    let (id, ending, source) =
        REFERENCES.iter().find(|(id, ..)| suits(id)).unwrap_or(&REFERENCES[0]);
    if !is_installed(id) {
        let warning =
            format!("the reference cannot be run until {id} is installed; see `judge doctor`");
        created.warnings.push(warning);
    }
    let reference = format!("solutions/reference.{ending}");
    write(draft.join(&reference), source)?;
    for (name, a, b) in CASES {
        write(draft.join(format!("cases/{name}.in")), &format!("{a} {b}\n"))?;
        write(draft.join(format!("cases/{name}.out")), &format!("{}\n", a + b))?;
    }
    (created.cases, created.samples, created.reference) = (CASES.len(), 1, Some(reference));
    Ok(())
}

/// A limit that is the course's stays a comment, so that it goes on following judge.toml.
fn spec(id: &str, limits: Limits, usual: Limits) -> String {
    let mark = |same| if same { "# " } else { "" };
    let time =
        format!("{}time = \"{}s\"", mark(limits.time == usual.time), limits.time.as_secs_f64());
    let memory = match limits.memory % MIB {
        0 => format!("{}MiB", limits.memory / MIB),
        _ => show_size(limits.memory).replace(' ', ""),
    };
    let memory = format!("{}memory = \"{memory}\"", mark(limits.memory == usual.memory));
    let name = toml::Value::from(id);
    format!("name = {name}\n\n[limits]\n{time}\n{memory}\n\n{}", include_str!("template/rest.toml"))
}

fn write(path: PathBuf, content: &str) -> Result<()> {
    let made = fs::create_dir_all(path.parent().unwrap_or(&path));
    made.and_then(|()| fs::write(&path, content)).at("write", &path)
}
