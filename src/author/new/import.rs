//! Takes a problem's cases from a folder or an archive.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use regex_lite::Regex;
use walkdir::WalkDir;

use super::Created;
use super::layout::recognise;
use crate::archive::{self, Budget, Scratch};
use crate::error::{At, Error, Result};
use crate::problem::Limits;
use crate::text;
use crate::units::{GIB, MIB, parse_size, parse_time};

const BUDGET: Budget = Budget::new(8 * GIB, 400_000);

/// Files of other judges that decide verdicts or scores in ways that the cases do not show.
const UNREAD: [&str; 7] = ["check", "checker", "chk", "spj", "interactor", "config", "task"];

/// Copies the cases in `from` below the folder `to`, and reads the limits where `from` has any.
pub fn import(from: &Path, to: &Path, created: &mut Created, limits: &mut Limits) -> Result<()> {
    let scratch =
        fs::metadata(from).at("read", from)?.is_file().then(|| unpack(from)).transpose()?;
    let root = scratch.as_ref().map_or(from, Scratch::path);
    let all = list(root)?;
    let (mut files, mut samples) = (all.clone(), Vec::new());
    let descriptions = all.iter().filter(|file| file.ends_with("problem.xml"));
    if let Some(description) = descriptions.min_by_key(|file| file.iter().count()) {
        // Polygon keeps the tests of its checker and validator under the same names elsewhere.
        let tests = description.with_file_name("tests");
        if files.iter().any(|file| file.starts_with(&tests)) {
            files.retain(|file| file.starts_with(&tests));
        }
        let xml = text::read(&root.join(description), 16 * MIB)?;
        created.warnings.extend(file_warnings(&xml));
        let polygon = Polygon::read(&xml);
        polygon.time.inspect(|time| limits.set_time(*time));
        limits.memory = polygon.memory.unwrap_or(limits.memory);
        samples.extend(polygon.samples.iter().map(|number| tests.join(format!("{number:02}"))));
        let present = files.iter().filter(|file| file.extension().is_none()).count();
        if present < polygon.tests {
            let absent = text::count(polygon.tests - present, "generated test");
            created
                .warnings
                .push(format!("the package lacks {absent}; Polygon's full package has all"));
        }
    }
    let found = recognise(&files, &samples);
    if found.cases == 0 {
        return Err(Error::new(format!("there are no cases in {}", text::path(from))).hint(
            "cases are pairs such as 1.in and 1.out, input1.txt and output1.txt, or 01 and 01.a",
        ));
    }
    for (file, place) in &found.files {
        copy(&root.join(file), &to.join(place))?;
    }
    (created.cases, created.samples) = (found.cases, found.samples);
    created.unanswered = found.unanswered;
    created.warnings.extend(warnings(&all, &found.left_out));
    Ok(())
}

fn unpack(from: &Path) -> Result<Scratch> {
    let scratch = Scratch::new()?;
    let unpacked = archive::unpack(from, scratch.path(), &mut BUDGET.clone(), is_clutter)?;
    // A problem that lacked a case unnoticed would pass programs that it should not.
    match unpacked.failed.first() {
        None => Ok(scratch),
        Some((name, why)) => {
            Err(Error::new(format!("cannot unpack {} from {}", name.display(), text::path(from)))
                .cause(why)
                .hint("unpack the archive yourself, and give its folder"))
        }
    }
}

fn is_clutter(name: &str) -> bool {
    (name.starts_with('.') && name != ".") || name == "__MACOSX"
}

fn list(root: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(root).follow_links(true).min_depth(1).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy())) {
        let entry = entry.map_err(|error| {
            let path = text::path(error.path().unwrap_or(root));
            Error::new(format!("cannot read {path}")).cause(&error).hint("mend or remove it")
        })?;
        let name = entry.path().strip_prefix(root).ok().filter(|_| entry.file_type().is_file());
        files.extend(name.map(Path::to_owned));
    }
    Ok(files)
}

/// The content alone: the copy is the author's to edit, whatever the original's mode.
fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to)).at("create", to)?;
    let mut original = File::open(from).at("read", from)?;
    io::copy(&mut original, &mut File::create_new(to).at("write", to)?).at("write", to).map(drop)
}

fn warnings(all: &[PathBuf], left_out: &[PathBuf]) -> Vec<String> {
    let is_unread = |file: &&PathBuf| UNREAD.iter().any(|it| file.file_stem() == Some(it.as_ref()));
    let is_weighted = |file: &&PathBuf| file.to_string_lossy().ends_with("].in");
    [
        (left_out.iter().collect::<Vec<_>>(), "left out, as they have no input or repeat a file"),
        (all.iter().filter(is_unread).collect(), "not imported, and may change verdicts or scores"),
        (all.iter().filter(is_weighted).collect(), "imported without the points in their names"),
    ]
    .into_iter()
    .filter(|(files, _)| !files.is_empty())
    .map(|(files, what)| format!("{what}: {}", text::list(files.iter().map(|it| it.display()))))
    .collect()
}

/// Polygon's programs may have to use files, which the new spec does not say.
fn file_warnings(xml: &str) -> impl Iterator<Item = String> {
    ["input", "output"].into_iter().filter_map(|side| {
        let name = xml.split_once(&format!("{side}-file=\""))?.1.split('"').next()?;
        let is_file = !["", "stdin", "stdout"].contains(&name);
        is_file.then(|| format!("the {side} is a file: under [io], write {side} = \"{name}\""))
    })
}

/// What `problem.xml` says of its first set of tests.
#[derive(Debug, Default, PartialEq)]
struct Polygon {
    time: Option<Duration>,
    memory: Option<u64>,
    tests: usize,
    /// Counted from 1.
    samples: Vec<usize>,
}

impl Polygon {
    fn read(xml: &str) -> Self {
        let set = xml.split_once(r#"<testset name="tests""#).map_or(xml, |(_, rest)| rest);
        let set = set.split("</testset>").next().unwrap_or_default();
        let value = |tag: &str| set.split_once(&format!("<{tag}>"))?.1.split('<').next();
        let test = Regex::new(r"<test[\s/][^>]*>").expect("a valid pattern");
        let tests: Vec<_> = test.find_iter(set).map(|it| it.as_str()).collect();
        let samples = tests.iter().zip(1..).filter(|(test, _)| test.contains(r#"sample="true""#));
        Self {
            time: value("time-limit").and_then(|ms| parse_time(&format!("{ms}ms")).ok()),
            memory: value("memory-limit").and_then(|bytes| parse_size(&format!("{bytes}B")).ok()),
            tests: tests.len(),
            samples: samples.map(|(_, number)| number).collect(),
        }
    }
}
