//! Imports run one way, by the table in docs/architecture.md.

use std::collections::HashMap;
use std::fs;

use regex_lite::Regex;

use crate::support::repository;

/// Each module's row, counted from the top.
fn rows() -> HashMap<String, usize> {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Modules"));
    let cells = table.map_while(|line| line.split('|').nth(1)).enumerate();
    let named = cells.flat_map(|(row, cell)| {
        cell.split('`').skip(1).step_by(2).map(move |module| (module.to_owned(), row))
    });
    named.collect()
}

/// The modules that `source` reaches through `crate::`.
fn imports(source: &str) -> Vec<String> {
    let path = Regex::new(r"\bcrate::(\w+|\{[^;]*)").unwrap();
    let below = Regex::new(r"::(\w+|\{[^}]*\})").unwrap();
    let mut modules = Vec::new();
    for found in path.captures_iter(source) {
        let tops = below.replace_all(&found[1], "");
        let tops = tops.split(|c: char| !c.is_alphanumeric()).filter(|name| !name.is_empty());
        modules.extend(tops.map(str::to_owned));
    }
    modules
}

#[test]
fn a_module_imports_only_from_the_rows_below_its_own() {
    assert_eq!(imports("use crate::{a, b::{C, D}}; crate::e::f();"), ["a", "b", "e"]);
    let (rows, src) = (rows(), repository().join("src"));
    let mut upwards = Vec::new();
    for entry in walkdir::WalkDir::new(&src).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(&src).unwrap().to_str().unwrap();
        let Some(own) = name.strip_suffix(".rs").and_then(|it| it.split('/').next()) else {
            continue;
        };
        if ["lib", "main"].contains(&own) {
            continue;
        }
        let row = rows.get(own).unwrap_or_else(|| panic!("the table lacks `{own}`"));
        for other in imports(&fs::read_to_string(entry.path()).unwrap()) {
            if other != own && rows.get(&other).is_none_or(|theirs| theirs <= row) {
                upwards.push(format!("src/{name} imports {other}"));
            }
        }
    }
    assert!(upwards.is_empty(), "{upwards:#?}");
}
