//! Takes a problem's cases or unit tests from a folder or an archive.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use walkdir::WalkDir;

use super::recognise::{CaseCounts, Recognised, recognise};
use crate::archive::{self, Budget, Scratch};
use crate::error::{At, Error, Result};
use crate::framework::Framework;
use crate::model::ProblemLimits;
use crate::units::{GIB, MIB, parse_size, parse_time};
use crate::{submission, text};

/// Copies the cases in `from` below the folder `to`, and reads the limits where `from` has any.
/// Returns their counts, and warnings for their author.
pub fn import(
    from: &Path,
    to: &Path,
    limits: &mut ProblemLimits,
) -> Result<(CaseCounts, Vec<String>)> {
    let mut warnings = Vec::new();
    let is_archive = fs::metadata(from).at("read", from)?.is_file();
    let scratch = is_archive.then(|| unpack(from, &mut warnings)).transpose()?;
    let root = scratch.as_ref().map_or(from, Scratch::path);
    let all = list(root)?;
    let (mut files, mut samples) = (all.clone(), Vec::new());
    files.retain(|file| !file.iter().any(is_hidden));
    let descriptions = files.iter().filter(|file| file.ends_with("problem.xml"));
    if let Some(description) = &descriptions.min_by_key(|file| file.iter().count()).cloned() {
        // Polygon keeps the tests of its checker and validator under the same names elsewhere.
        let tests = description.with_file_name("tests");
        if files.iter().any(|file| file.starts_with(&tests)) {
            files.retain(|file| file.starts_with(&tests));
        }
        let xml = text::read(&root.join(description), 16 * MIB)?;
        warnings.extend(file_io_warnings(&xml));
        let (count, sample_numbers) = read_test_set(&xml, limits);
        samples.extend(sample_numbers.iter().map(|number| tests.join(format!("{number:02}"))));
        let present = files.iter().filter(|file| file.extension().is_none()).count();
        if present < count {
            let absent = text::count(count - present, "generated test");
            warnings.push(format!("the package lacks {absent}; Polygon's full package has all"));
        }
    }
    let found = recognise(&files, &samples);
    if found.counts.cases == 0 {
        return Err(Error::new(format!("there are no cases in {}", text::path(from))).hint(
            "cases are pairs such as 1.in and 1.out, input1.txt and output1.txt, or 01 and 01.a; \
             for unit tests, add --tests FRAMEWORK",
        ));
    }
    for (file, name) in &found.files {
        copy(&root.join(file), &to.join(name))?;
    }
    warnings.extend(skipped_file_warnings(&all, &found));
    Ok((found.counts, warnings))
}

/// Copies the unit tests in `from` below the folder `to`. Returns how many files hold any, and warnings.
pub fn import_tests(
    from: &Path,
    to: &Path,
    framework: &dyn Framework,
) -> Result<(usize, Vec<String>)> {
    let mut warnings = Vec::new();
    let is_archive = fs::metadata(from).at("read", from)?.is_file();
    let scratch = is_archive.then(|| unpack(from, &mut warnings)).transpose()?;
    let root = scratch.as_ref().map_or(from, Scratch::path);
    let mut files = list(root)?;
    files.retain(|file| !file.iter().any(|part| submission::is_clutter(&part.to_string_lossy())));
    let is_home = |folder: &&Path| folder.ends_with("tests") || folder.ends_with("test");
    let homes = files.iter().filter_map(|file| file.ancestors().skip(1).filter(is_home).last());
    let home = is_home(&root).then_some(Path::new("")).or(homes.min_by_key(|it| it.iter().count()));
    let (mut count, mut left) = (0, Vec::new());
    for file in &files {
        let name = file.strip_prefix(home.unwrap_or(Path::new(""))).ok();
        let text = || text::read(&root.join(file), MIB).unwrap_or_default();
        let has_tests = name.is_some_and(|name| framework.has_tests(name, &text()));
        count += usize::from(has_tests);
        // Outside a folder of their own, the tests may lie beside a solution, which must not go out.
        match name.filter(|name| home.is_some() || has_tests || framework.is_left_out(name)) {
            Some(name) => copy(&root.join(file), &to.join(name))?,
            None => left.push(file.display()),
        }
    }
    if count == 0 {
        let id = framework.about().id;
        return Err(Error::about(from, format!("holds no test file for {id}"))
            .hint("give the folder of the tests, or that of a project with tests/"));
    }
    warnings.extend((!left.is_empty()).then(|| format!("not imported: {}", text::list(left))));
    Ok((count, warnings))
}

fn unpack(from: &Path, warnings: &mut Vec<String>) -> Result<Scratch> {
    let (scratch, mut budget) = (Scratch::new()?, Budget::new(8 * GIB, 400_000));
    let unpacked = archive::unpack(from, scratch.path(), &mut budget, is_clutter)?;
    warnings.extend(unpacked.notes);
    // A problem that lacked a case unnoticed would pass programs that it should not.
    let Some((name, why)) = unpacked.failed.first() else { return Ok(scratch) };
    Err(Error::new(format!("cannot unpack {} from {}", name.display(), text::path(from)))
        .cause(why)
        .hint("unpack the archive yourself, and give its folder"))
}

/// What a system or git leaves in a folder, which is nobody's work.
fn is_clutter(path: &Path) -> bool {
    let name = &*path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("._") || [".git", ".DS_Store", "__MACOSX"].contains(&name)
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// The files below `root`. A hidden folder, which holds no cases, stands for all that is in it.
fn list(root: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(root).follow_links(true).min_depth(1).sort_by_file_name().into_iter();
    let mut walk = walk.filter_entry(|entry| !is_clutter(entry.path()));
    let mut files = Vec::new();
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|error| Error::walk(&error, root))?;
        let is_hidden_folder = entry.file_type().is_dir() && is_hidden(entry.file_name());
        if is_hidden_folder {
            walk.skip_current_dir();
        }
        if is_hidden_folder || entry.file_type().is_file() {
            files.extend(entry.path().strip_prefix(root).map(Path::to_owned));
        }
    }
    Ok(files)
}

/// Copies the content alone: the copy is the author's to edit, whatever the original's mode.
fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to)).at("create", to)?;
    let mut original = File::open(from).at("read", from)?;
    io::copy(&mut original, &mut File::create_new(to).at("write", to)?).at("write", to).map(drop)
}

/// Names every file that is not carried over whole, however many there are.
fn skipped_file_warnings(all: &[PathBuf], found: &Recognised) -> Vec<String> {
    let imported = || found.files.iter().map(|(file, _)| file);
    let known: HashSet<_> = imported().chain(&found.left_out).collect();
    // Such a name has its points in brackets, as in `a[30].in`.
    let is_weighted = |file: &&PathBuf| file.to_string_lossy().ends_with("].in");
    let unknown: Vec<_> = all.iter().filter(|file| !known.contains(file)).collect();
    let lists = [
        (found.left_out.iter().collect(), "left out, as they have no input or repeat a file"),
        (unknown, "not imported, and may change verdicts or scores"),
        (imported().filter(is_weighted).collect(), "imported without the points in their names"),
    ];
    let warning = |(files, what): (Vec<&PathBuf>, &str)| {
        let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        (!names.is_empty()).then(|| format!("{what}: {}", names.join(", ")))
    };
    lists.into_iter().filter_map(warning).collect()
}

/// Polygon's programs may have to use files, which the new spec does not say.
fn file_io_warnings(xml: &str) -> impl Iterator<Item = String> {
    ["input", "output"].into_iter().filter_map(|side| {
        let name = xml.split_once(&format!("{side}-file=\""))?.1.split('"').next()?;
        let is_file = !["", "stdin", "stdout"].contains(&name);
        is_file.then(|| format!("the {side} is a file: under [io], write {side} = \"{name}\""))
    })
}

/// Takes the limits from the first set of tests in `problem.xml`. Returns how many tests it has,
/// and the numbers of its samples, counted from 1.
fn read_test_set(xml: &str, limits: &mut ProblemLimits) -> (usize, Vec<usize>) {
    let set = xml.split_once(r#"<testset name="tests""#).map_or(xml, |(_, rest)| rest);
    let set = set.split("</testset>").next().unwrap_or_default();
    let value = |tag: &str| set.split_once(&format!("<{tag}>"))?.1.split('<').next();
    if let Some(time) = value("time-limit").and_then(|ms| parse_time(&format!("{ms}ms")).ok()) {
        limits.set_time(time);
    }
    let memory = value("memory-limit").and_then(|bytes| parse_size(&format!("{bytes}B")).ok());
    limits.memory = memory.unwrap_or(limits.memory);
    let test = Regex::new(r"<test[\s/][^>]*>").expect("a valid pattern");
    let tests: Vec<_> = test.find_iter(set).map(|test| test.as_str()).collect();
    let samples = tests.iter().zip(1..).filter(|(test, _)| test.contains(r#"sample="true""#));
    (tests.len(), samples.map(|(_, number)| number).collect())
}
