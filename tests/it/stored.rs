//! Reports that release 0.1.0 wrote, which every later one must read.
//!
//! Never write those in tests/data/stored/ again: a new release adds a folder beside them.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::class::{HALF, RIGHT};
use crate::support::{Course, Output, repository};

fn stored(name: &str) -> PathBuf {
    repository().join("tests/data/stored/0.1.0").join(name)
}

/// Keys may be added, but all that `old` says must still be there.
#[track_caller]
fn assert_kept(old: &Value, new: &Value, place: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old.iter().for_each(|(key, old)| {
            let place = format!("{place}/{key}");
            assert_kept(old, new.get(key).expect(&place), &place);
        }),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                assert_kept(old, new, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(old, new, "{place}"),
    }
}

#[test]
fn stored_shards_merge_into_the_stored_report() {
    let (course, shards) = (Course::empty(), ["shard-1.json", "shard-2.json"].map(stored));
    // One student has a JE.
    Output::of(course.command().args(["merge", "--out=results"]).args(shards)).exits(2);
    let report: Value = serde_json::from_slice(&fs::read(stored("report.json")).unwrap()).unwrap();
    assert_kept(&report, &course.report(), "");

    let results = report["results"].as_array().unwrap().iter();
    let parts =
        results.flat_map(|result| result["cases"].as_array().unwrap().iter().chain([result]));
    let verdicts: BTreeSet<_> = parts.flat_map(|part| part["verdict"].as_str()).collect();
    assert_eq!(verdicts.len(), 10, "{verdicts:?}");
    assert!(course.scores().contains(&"prompt,72.5,72.5".to_owned()));
    let feedback = course.read("results/feedback/prompt.txt");
    assert!(feedback.contains("Enter two numbers") && feedback.contains("Hint"), "{feedback}");
    assert!(!feedback.contains("777777"), "{feedback}");
}

#[test]
#[ignore = "slow"]
fn a_regrade_compares_with_the_stored_report() {
    let course = Course::class();
    course.write("results/report.json", fs::read(stored("report.json")).unwrap());
    course.write("submissions/right/sum.sh", HALF).write("submissions/unknown/sum.sh", RIGHT);
    // This program is the stored one, which shows that the assignment is the same.
    course.write("submissions/slow/sum.sh", "while :; do :; done\n");
    let graded = course.grade("").exits(0).says("sum 100 -> 50").says("sum no score -> 100");
    graded.says("no longer listed").says("give --adjust FILE again");
}
