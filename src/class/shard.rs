//! Splits a class among machines, and joins their reports.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::{Adjustments, Student, work};
use crate::error::{At, Error, Result};
use crate::results::{Report, SCHEMA, Shard};
use crate::submission::Match;
use crate::text;

const MOST_SHARDS: usize = 10_000;

/// `--shard K/N`.
#[derive(Debug, Clone, Copy)]
pub struct Share {
    index: usize,
    count: usize,
}

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        };
        let share = text.split_once('/').and_then(parse);
        share
            .filter(|share| (1..=share.count).contains(&share.index) && share.count <= MOST_SHARDS)
            .ok_or_else(|| {
                format!("write K/N, such as 2/8, with K from 1 to N and N up to {MOST_SHARDS}")
            })
    }
}

impl Share {
    /// Keeps this share of `students`. `problems` holds a digest of each, by its id.
    pub fn take(
        self,
        students: &mut Vec<Student>,
        adjustments: &Adjustments,
        problems: BTreeMap<String, String>,
    ) -> Shard {
        let digest = |student: &Student| (student.info.id.clone(), digest(student, adjustments));
        let submissions = students.iter().map(digest).collect();
        let ids: Vec<_> = students.iter().map(|student| student.info.id.as_str()).collect();
        let mut shards = deal(&ids, self.count).into_iter();
        students.retain(|_| shards.next() == Some(self.index - 1));
        Shard { index: self.index, count: self.count, problems, submissions }
    }
}

/// The shard of each student, from 0. Sizes differ by one at most. Each goes to the shard that
/// their id hashes to, or the next with room, so a late student moves few others from their caches.
fn deal(ids: &[&str], count: usize) -> Vec<usize> {
    let hash = |id: &str| {
        blake3::hash(id.as_bytes()).as_bytes()[..7].iter().fold(0, |n, &b| n << 8 | u64::from(b))
    };
    let mut order: Vec<_> = ids.iter().enumerate().map(|(at, id)| (hash(id), at)).collect();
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

/// Of all that decides a student's row, and of no path, as machines may mount a class elsewhere.
fn digest(student: &Student, adjustments: &Adjustments) -> String {
    let (mut hasher, info) = (blake3::Hasher::new(), &student.info);
    let row = (info.late, &info.identity, &info.unmatched, adjustments.of(&info.id));
    _ = serde_json::to_writer(&mut hasher, &row);
    for program in &student.programs {
        hasher.update(if *program == Match::Missing { b"\0missing" } else { b"\0present" });
        let Match::Found(program) = program else { continue };
        for file in work::files(program).iter() {
            hasher.update(file.name.as_os_str().as_encoded_bytes());
            _ = File::open(&file.path).map(|file| hasher.update_reader(file).is_ok());
        }
    }
    hasher.finalize().to_hex()[..16].to_owned()
}

struct Part {
    label: String,
    shard: Shard,
    report: Report,
}

/// The report that one run would have given. A path may be a `report.json` or its folder.
pub fn merge(paths: &[PathBuf]) -> Result<Report> {
    let mut parts = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    parts.sort_by_key(|part| part.shard.index);
    check(&parts)?;
    let mut reports = parts.into_iter().map(|part| part.report);
    let mut whole = reports.next().ok_or_else(|| Error::new("there are no reports to merge"))?;
    for mut report in reports {
        whole.students.append(&mut report.students);
        whole.results.append(&mut report.results);
        report.warnings.retain(|warning| !whole.warnings.contains(warning));
        whole.warnings.append(&mut report.warnings);
        // The whole is only as well guarded as its weakest part.
        let strength =
            |name: &str| ["none", "landlock", "namespaces"].iter().position(|&level| level == name);
        if strength(&report.sandbox) < strength(&whole.sandbox) {
            whole.sandbox = report.sandbox;
        }
    }
    whole.students.sort_by(|a, b| text::natural_order(&a.id, &b.id));
    whole.results.sort_by(|a, b| {
        text::natural_order(
            a.student.as_deref().unwrap_or_default(),
            b.student.as_deref().unwrap_or_default(),
        )
    });
    Ok(whole)
}

fn read(path: &Path) -> Result<Part> {
    let path = if path.is_dir() { path.join("report.json") } else { path.to_owned() };
    let (file, label) = (File::open(&path).at("read", &path)?, text::path(&path));
    let hint = "give the report.json files that `judge grade --shard K/N` wrote";
    let mut report: Report = serde_json::from_reader(BufReader::new(file)).map_err(|error| {
        Error::new(format!("{label} is not a whole report")).cause(error).hint(hint)
    })?;
    if report.schema > SCHEMA {
        return Err(
            Error::new(format!("{label} is from a later judge")).hint("merge with that version")
        );
    }
    let Some(shard) =
        report.shard.take().filter(|s| (1..=s.count).contains(&s.index) && s.count <= MOST_SHARDS)
    else {
        return Err(Error::new(format!("{label} is not the report of a shard")).hint(hint));
    };
    let is_whole = |(_, results): (_, &[_])| results.len() == report.problems.len();
    if !report.by_student().all(is_whole)
        || report.results.len() != report.students.len() * report.problems.len()
    {
        return Err(Error::new(format!("{label} lacks results")).hint("grade that shard again"));
    }
    Ok(Part { label, shard, report })
}

fn check(parts: &[Part]) -> Result<()> {
    let Some(first) = parts.first() else { return Ok(()) };
    let (count, mut errors) = (first.shard.count, Vec::new());
    let again = "grade all shards from the same files, with the same flags";
    for Part { label, shard, .. } in &parts[1..] {
        let both = format!("{} and {label}", first.label);
        if shard.count != count {
            let cause = format!("one is among {count} shards, the other among {}", shard.count);
            return Err(Error::new(format!("{both} are from different splits"))
                .cause(cause)
                .hint(again));
        }
        let sides = [
            ("problems", &first.shard.problems, &shard.problems),
            ("submissions", &first.shard.submissions, &shard.submissions),
        ];
        for (what, ours, theirs) in sides.into_iter().filter(|(_, ours, theirs)| ours != theirs) {
            let keys =
                ours.keys().chain(theirs.keys()).filter(|key| ours.get(*key) != theirs.get(*key));
            let cause = format!("they differ in {}", text::list(keys.collect::<BTreeSet<_>>()));
            errors.push(
                Error::new(format!("{both} are from different {what}")).cause(cause).hint(again),
            );
        }
    }
    for same in parts.chunk_by(|a, b| a.shard.index == b.shard.index).filter(|same| same.len() > 1)
    {
        let labels = text::list(same.iter().map(|part| &part.label));
        let message = format!("shard {}/{count} is repeated", same[0].shard.index);
        errors.push(
            Error::new(message).cause(format!("it is in {labels}")).hint("give each shard once"),
        );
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
