//! Joins the reports of shards, having checked that they are the parts of one whole.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::shard::MOST_SHARDS;
use crate::error::{At, Error, Result};
use crate::results::{Report, SCHEMA, Shard};
use crate::text;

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
