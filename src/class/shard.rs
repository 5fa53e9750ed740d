//! Splits a class among machines.

use std::collections::BTreeMap;
use std::str::FromStr;

use walkdir::WalkDir;

use super::{Adjustments, Student, work};
use crate::disk;
use crate::error::{At, Result};
use crate::problem::{Check, Course, Problem, settings_path};
use crate::results::Shard;
use crate::submission::Match;

pub const MOST_SHARDS: usize = 10_000;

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
            // One that cannot be read is a JE in its own shard, and no reason to stop the others.
            _ = disk::digest(&file.path).map(|content| _ = hasher.update(content.as_bytes()));
        }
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
        hasher.update(
            format!("{settings} {problem:?}").replace(dir.trim_matches('"'), "").as_bytes(),
        );
        let cases =
            problem.cases.iter().flat_map(|case| [Some(&case.input), case.expected.as_ref()]);
        let mut roots = vec![problem.dir.join("include")];
        if let Check::Program(checker) = &problem.check {
            roots.extend(checker.paths().cloned());
        }
        let extras = problem.cases.iter().flat_map(|case| &case.extras);
        roots.extend(extras.flat_map(|extras| &extras.files).map(|(_, path)| path.clone()));
        let walk = |root| WalkDir::new(root).sort_by_file_name().into_iter().flatten();
        let tools: Vec<_> = roots.iter().flat_map(walk).map(|entry| entry.into_path()).collect();
        for file in cases.flatten().chain(&tools).chain(&course_file).filter(|path| path.is_file())
        {
            hasher.update(disk::digest(file).at("read", file)?.as_bytes());
        }
        Ok((problem.id.clone(), hasher.finalize().to_hex()[..16].to_owned()))
    };
    problems.iter().map(digest).collect()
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
