//! Splits a class among machines, and joins their reports again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use walkdir::WalkDir;

use super::modifiers::Modifiers;
use super::stored;
use crate::class::Student;
use crate::error::{At, Error, Result};
use crate::layout::settings_path;
use crate::load::Course;
use crate::model::Problem;
use crate::results::{Report, Shard, SharedInputs};
use crate::submission::Match;
use crate::{disk, text};

const MAX_SHARDS: usize = 10_000;

/// Which share of a class to grade, written `K/N`.
#[derive(Debug, Clone, Copy)]
pub struct Share {
    pub(super) index: usize,
    count: usize,
}

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').map(|(index, count)| (index.parse(), count.parse()));
        match numbers {
            Some((Ok(index), Ok(count))) if is_valid_share(index, count) => {
                Ok(Self { index, count })
            }
            _ => {
                Err(format!("write K/N, such as 2/8, with K from 1 to N and N up to {MAX_SHARDS}"))
            }
        }
    }
}

fn is_valid_share(index: usize, count: usize) -> bool {
    (1..=count).contains(&index) && count <= MAX_SHARDS
}

impl Share {
    /// Keeps this share of `students`. `problems` holds a digest of each, by its id.
    pub fn take(
        self,
        students: &mut Vec<Student>,
        modifiers: &Modifiers,
        problems: BTreeMap<String, String>,
    ) -> Shard {
        let digest = |student: &Student| (student.info.id.clone(), digest(student, modifiers));
        let submissions = students.iter().map(digest).collect();
        let ids: Vec<_> = students.iter().map(|student| student.info.id.as_str()).collect();
        let mut shards = deal(&ids, self.count).into_iter();
        students.retain(|_| shards.next() == Some(self.index - 1));
        Shard { index: self.index, count: self.count, problems, submissions }
    }
}

/// The shard of each student, from 0, with sizes that differ by one at most. Each goes where their
/// id hashes to, or to the next free shard, so a late student moves few others from their caches.
fn deal(ids: &[&str], count: usize) -> Vec<usize> {
    let hash = |id: &str| {
        blake3::hash(id.as_bytes()).as_bytes()[..7].iter().fold(0, |n, &b| n << 8 | u64::from(b))
    };
    let mut order: Vec<_> = ids.iter().enumerate().map(|(index, id)| (hash(id), index)).collect();
    order.sort();
    let (least, mut spare) = (ids.len() / count, ids.len() % count);
    let (mut sizes, mut shards) = (vec![0; count], vec![0; ids.len()]);
    for (hash, student) in order {
        let mut shard = (hash % count as u64) as usize;
        while sizes[shard] >= least + usize::from(spare > 0) {
            shard = (shard + 1) % count;
        }
        spare -= usize::from(sizes[shard] == least);
        sizes[shard] += 1;
        shards[student] = shard;
    }
    shards
}

/// A digest of all that decides a student's row. It holds no path, as machines may mount a class
/// in different places.
fn digest(student: &Student, modifiers: &Modifiers) -> String {
    let (mut hasher, info) = (blake3::Hasher::new(), &student.info);
    let row =
        (info.late, &info.lateness, &info.identity, &info.unmatched, modifiers.about(&info.id));
    _ = serde_json::to_writer(&mut hasher, &row);
    for program in &student.programs {
        hasher.update(if *program == Match::Missing { b"\0missing" } else { b"\0present" });
        let Match::Found(program) = program else { continue };
        for file in program.files().iter() {
            hasher.update(file.name.as_os_str().as_encoded_bytes());
            // One that cannot be read is a JE in its own shard, and no reason to stop the others.
            _ = disk::digest(&file.path).map(|content| _ = hasher.update(content.as_bytes()));
        }
    }
    for file in &student.unmatched_files {
        _ = disk::digest(&file.path).map(|content| _ = hasher.update(content.as_bytes()));
    }
    hasher.finalize().to_hex()[..16].to_owned()
}

/// A digest of each problem, by its id: of its spec as the flags left it, of the files that decide
/// a verdict, and of `settings`.
pub fn digest_problems(
    course: &Course,
    problems: &[Problem],
    settings: &str,
) -> Result<BTreeMap<String, String>> {
    let course_file = Some(settings_path(&course.root)).filter(|path| path.is_file());
    let digest = |problem: &Problem| {
        let mut hasher = blake3::Hasher::new();
        let dir = format!("{:?}", problem.dir);
        let without_paths = format!("{settings} {problem:?}").replace(dir.trim_matches('"'), "");
        hasher.update(without_paths.as_bytes());
        let checkers = problem.check().checker().into_iter().flat_map(|checker| checker.programs());
        let checkers = checkers.chain(problem.groups.grader());
        // A checker that cannot be opened is a JE, and no reason to stop a shard.
        let checkers = checkers.flat_map(|checker| checker.open(&course.settings.languages));
        let checker_files: Vec<_> =
            checkers.flat_map(|it| Vec::from_iter(it.possible_files())).collect();
        let extra = problem.extra_files()?;
        let roots = (problem.includes.values().map(|include| &include.folder))
            .chain(checker_files.iter().map(|file| &file.path))
            .chain(&extra);
        let walk = |root| WalkDir::new(root).sort_by_file_name().into_iter().flatten();
        let files_below: Vec<_> = roots.flat_map(walk).map(|entry| entry.into_path()).collect();
        let cases = problem.cases.iter().flat_map(|case| case.test.paths());
        let others = files_below.iter().chain(&course_file).map(|path| path.as_path());
        for file in cases.chain(others).filter(|path| path.is_file()) {
            hasher.update(disk::digest(file).at("read", file)?.as_bytes());
        }
        Ok((problem.id.clone(), hasher.finalize().to_hex()[..16].to_owned()))
    };
    problems.iter().map(digest).collect()
}

/// The report of one shard, with the path by which messages name it.
struct ShardReport {
    label: String,
    shard: Shard,
    report: Report,
}

/// The report that one run would have given. A path may be a `report.json` or its folder.
pub fn merge(paths: &[PathBuf]) -> Result<Report> {
    let mut inputs = SharedInputs::default();
    let mut parts =
        paths.iter().map(|it| read_shard(it, &mut inputs)).collect::<Result<Vec<_>>>()?;
    parts.sort_by_key(|part| part.shard.index);
    check_complete(&parts)?;
    let mut reports = parts.into_iter().map(|part| part.report);
    let mut whole = reports.next().ok_or_else(|| Error::new("there are no reports to merge"))?;
    reports.for_each(|report| stored::join(&mut whole, report));
    Ok(whole)
}

fn read_shard(path: &Path, inputs: &mut SharedInputs) -> Result<ShardReport> {
    let path = stored::report_path(path);
    let hint = "give the report.json files that `judge grade --shard K/N` wrote";
    let mut report = stored::read(&path, hint, inputs)?;
    let shard = report.shard.take().filter(|shard| is_valid_share(shard.index, shard.count));
    let shard =
        shard.ok_or_else(|| Error::about(&path, "is not the report of a shard").hint(hint))?;
    Ok(ShardReport { label: text::path(&path), shard, report })
}

/// Fails unless `parts`, sorted by index, are all the shards of one split of one class.
fn check_complete(parts: &[ShardReport]) -> Result<()> {
    let Some(first) = parts.first() else { return Ok(()) };
    let (count, mut errors) = (first.shard.count, Vec::new());
    let again = "grade all shards from the same files, with the same flags";
    for ShardReport { label, shard, .. } in &parts[1..] {
        let mismatch = |what: &str, cause: String| {
            let message = format!("{} and {label} are from different {what}", first.label);
            Error::new(message).cause(cause).hint(again)
        };
        if shard.count != count {
            let cause = format!("one is among {count} shards, the other among {}", shard.count);
            return Err(mismatch("splits", cause));
        }
        let sides = [
            ("problems", &first.shard.problems, &shard.problems),
            ("submissions", &first.shard.submissions, &shard.submissions),
        ];
        for (what, first, other) in sides.into_iter().filter(|(_, first, other)| first != other) {
            let keys = BTreeSet::from_iter(first.keys().chain(other.keys()));
            let differing = keys.into_iter().filter(|&key| first.get(key) != other.get(key));
            errors.push(mismatch(what, format!("they differ in {}", text::list(differing))));
        }
    }
    let by_index = parts.chunk_by(|a, b| a.shard.index == b.shard.index);
    for same in by_index.filter(|same| same.len() > 1) {
        let cause = format!("it is in {}", text::list(same.iter().map(|part| &part.label)));
        let message = format!("shard {}/{count} is repeated", same[0].shard.index);
        errors.push(Error::new(message).cause(cause).hint("give each shard once"));
    }
    let given: BTreeSet<_> = parts.iter().map(|part| part.shard.index).collect();
    let missing: Vec<_> =
        (1..=count).filter(|k| !given.contains(k)).map(|k| format!("{k}/{count}")).collect();
    if !missing.is_empty() {
        let (noun, verb) = if missing.len() == 1 { ("shard", "is") } else { ("shards", "are") };
        let message = format!("{noun} {} {verb} missing", text::list(&missing));
        errors.push(Error::new(message).hint(format!("give the reports of all {count} shards")));
    }
    Error::all(errors)?;
    let mut graded: Vec<_> =
        parts.iter().flat_map(|part| &part.report.students).map(|s| &s.id).collect();
    graded.sort();
    if !graded.into_iter().eq(first.shard.submissions.keys()) {
        return Err(Error::new("the shards do not hold each student exactly once").hint(again));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_even_and_a_late_student_moves_few() {
        let names: Vec<_> = (0..201).map(|number| format!("student{number}")).collect();
        let ids: Vec<_> = names.iter().map(String::as_str).collect();
        for (students, count) in [(0, 2), (3, 8), (6, 4), (200, 7)] {
            let shards = deal(&ids[..students], count);
            for shard in 0..count {
                let size = shards.iter().filter(|&&dealt| dealt == shard).count();
                assert!((students / count..=students.div_ceil(count)).contains(&size));
            }
        }
        let moved = deal(&ids[..200], 7).into_iter().zip(deal(&ids, 7)).filter(|(a, b)| a != b);
        assert!(moved.count() < 15);
    }
}
