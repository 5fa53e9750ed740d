//! The README's examples are what the product prints, and the manual's links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{self, Course, Output, repository};

/// Each `console` block of the README: its command, and the runs of lines between its `…` lines.
fn examples() -> Vec<(String, Vec<String>)> {
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let blocks = readme.split("```console\n$ judge ").skip(1);
    let example = |block: &str| {
        let (command, shown) = block.split("```").next().unwrap().split_once('\n').unwrap();
        (command.to_owned(), shown.split("…\n").map(String::from).collect())
    };
    blocks.map(example).collect()
}

#[test]
#[ignore = "slow"]
fn the_readmes_output_is_real() {
    let (examples, out) = (examples(), Course::empty());
    assert!(examples.len() >= 2);
    for (command, runs) in examples {
        let mut judge = support::command(repository());
        judge.args(command.split(' ')).env("COLUMNS", "80");
        if command.starts_with("grade") {
            judge.arg("--out").arg(out.root());
            judge.args(support::sandbox_flags());
        }
        let stdout = Output::of(&mut judge).stdout;
        runs.iter().fold(stdout.as_str(), |rest, run| match rest.split_once(run.as_str()) {
            Some((_, after)) => after,
            None => panic!("judge {command} does not print\n{run}\nbut\n{stdout}"),
        });
    }
}

fn pages() -> Vec<PathBuf> {
    let docs = walkdir::WalkDir::new(repository().join("docs")).into_iter().flatten();
    let docs = docs.map(|entry| entry.into_path()).filter(|path| path.is_file());
    docs.chain([repository().join("README.md")]).collect()
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let slug = |title: &str| {
        let kept = title.trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let text = fs::read_to_string(page).unwrap();
    text.lines().any(|line| line.starts_with('#') && slug(line.trim_start_matches('#')) == anchor)
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let found = target.exists() && (anchor.is_empty() || has_heading(&target, anchor));
            assert!(found, "{}: {link}", page.display());
        }
    }
}

/// It looks in every folder that is not hidden, and refuses to choose.
#[test]
fn cargo_install_from_git_finds_one_package() {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target")
    };
    let files = walkdir::WalkDir::new(repository()).into_iter().filter_entry(is_searched).flatten();
    let manifests = files.filter(|it| it.file_name() == "Cargo.toml").map(|it| it.into_path());
    assert_eq!(manifests.collect::<Vec<_>>(), [repository().join("Cargo.toml")]);
}
