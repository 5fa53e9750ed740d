//! Imports run one way, by the table in docs/architecture.md, and each subject stays in its module.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::repository;
use crate::syntax::{Crate, Module};

/// Where a name outside src/load/ may hold `kattis` or `package`: the place, the word and why.
const ALLOWED_FORMAT_WORDS: &[(&str, &str, &str)] = &[
    ("src/check/", "kattis", "native problems use its checker protocol and default validator too"),
    ("src/language/", "package", "Java and Go have packages"),
    ("src/submission/", "package", "a student's program may be a Java, Go or Cargo package"),
    ("src/framework/", "package", "Cargo, Java and Go have packages"),
    ("src/export/", "package", "an autograder installs Ubuntu packages"),
];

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
#[ignore = "slow"]
fn a_module_imports_only_from_the_rows_below_its_own() {
    assert_eq!(imports("use crate::{a, b::{C, D}}; crate::e::f();"), ["a", "b", "e"]);
    let (rows, src) = (rows(), repository().join("src"));
    let mut upwards = Vec::new();
    for entry in walkdir::WalkDir::new(&src).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(&src).unwrap().to_str().unwrap();
        let Some(own) = name.strip_suffix(".rs").and_then(|stem| stem.split('/').next()) else {
            continue;
        };
        if ["lib", "main"].contains(&own) {
            continue;
        }
        let row = rows.get(own).unwrap_or_else(|| panic!("the table lacks `{own}`"));
        for other in imports(&fs::read_to_string(entry.path()).unwrap()) {
            if other != own && rows.get(&other).is_none_or(|other_row| other_row <= row) {
                upwards.push(format!("src/{name} imports {other}"));
            }
        }
    }
    assert!(upwards.is_empty(), "{upwards:#?}");
}

fn judge() -> &'static Crate {
    static PARSED: LazyLock<Crate> =
        LazyLock::new(|| Crate::parse(&|file| fs::read_to_string(repository().join(file)).ok()));
    &PARSED
}

/// A crate in memory, from the name of each file below src/ and its text.
fn example(files: &[(&str, &str)]) -> Crate {
    let files: HashMap<_, _> = files.iter().copied().collect();
    Crate::parse(&|file| files.get(file.strip_prefix("src/")?).map(ToString::to_string))
}

#[track_caller]
fn assert_none(rule: &str, breaches: Vec<String>) {
    assert!(breaches.is_empty(), "{rule}:\n\n{}\n", breaches.join("\n"));
}

/// For each file, the other files that it imports from, and the items that it takes from each.
type ImportGraph<'a> = BTreeMap<&'a str, BTreeMap<&'a str, BTreeSet<&'a str>>>;

/// The files that `start` imports from, directly or through others.
fn reachable<'a>(graph: &ImportGraph<'a>, start: &'a str) -> BTreeSet<&'a str> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(file) = pending.pop() {
        pending.extend(graph[file].keys().filter(|imported| reached.insert(**imported)));
    }
    reached
}

/// Describes each set of files that all reach each other, with a line for each import among them.
/// An import counts against the file that defines the item. A method call names no file, so it is
/// not seen.
fn cycles(code: &Crate) -> Vec<String> {
    let mut graph = ImportGraph::new();
    for (name, module) in &code.modules {
        let imports = graph.entry(&module.file).or_default();
        let definitions = module.paths.iter().filter_map(|path| code.definition(name, path));
        for (file, item) in definitions.filter(|(file, _)| *file != module.file) {
            imports.entry(file).or_default().insert(item);
        }
    }
    let reach: BTreeMap<_, _> = graph.keys().map(|&file| (file, reachable(&graph, file))).collect();
    let mut cycles = BTreeMap::<_, String>::new();
    for (file, imports) in &graph {
        for (other, items) in imports.iter().filter(|(other, _)| reach[*other].contains(file)) {
            let first_in_cycle = reach[file].iter().find(|member| reach[*member].contains(file));
            let items = Vec::from_iter(items.iter().copied()).join(", ");
            *cycles.entry(first_in_cycle).or_default() += &format!("{file} -> {other}: {items}\n");
        }
    }
    cycles.into_values().collect()
}

#[test]
#[ignore = "slow"]
fn no_files_import_each_other() {
    assert_none("these files import each other", cycles(judge()));
}

#[test]
fn a_cycle_is_found_through_every_form_of_path() {
    let cycles_with = |last: &str| {
        cycles(&example(&[
            ("lib.rs", "mod a; mod d;"),
            ("a/mod.rs", "mod b; mod c; pub use b::B as Renamed; pub use c::*; fn top() { c() }"),
            ("a/b.rs", "use super::{c::{self as sibling}}; struct B([u8; sibling::SIZE]);"),
            ("a/c.rs", "const SIZE: usize = 1; fn c() { assert!(0..crate::d::d::<u8>()); }"),
            ("d.rs", &format!("fn d() {{}} {last}")),
        ]))
    };
    let three_files = "src/a/b.rs -> src/a/c.rs: SIZE\n\
        src/a/c.rs -> src/d.rs: d\n\
        src/d.rs -> src/a/b.rs: B\n";
    for import in [
        "use crate::{a::{Renamed}};",
        "use crate::a; type T = Vec<a::Renamed>;",
        "use crate::a::*; impl Renamed {}",
        "mod inner { fn f() { self::super::super::a::Renamed::new(); } }",
        "m! { use crate::a::{Renamed}; }",
    ] {
        assert_eq!(cycles_with(import), [three_files], "{import}");
    }
    assert!(cycles_with("use crate::a::top;")[0].contains("src/a/mod.rs -> src/a/c.rs: c\n"));
    for harmless in [
        "pub use crate::a::Renamed;",
        "#[cfg(test)] mod tests { use crate::a::Renamed; }",
        "impl T { #[cfg(test)] fn f(_: crate::a::Renamed) {} }",
        "use crate::a::*; m!(value.top, \"crate::a::top\"); // crate::a::top",
    ] {
        assert!(cycles_with(harmless).is_empty(), "{harmless}");
    }
}

/// A line for each module outside the folder `home` in which `find` finds anything.
fn found_outside(code: &Crate, home: &str, find: impl Fn(&Module) -> Vec<&String>) -> Vec<String> {
    let outside = code.modules.values().filter(|module| !module.file.starts_with(home));
    let found = outside.map(|module| (&module.file, find(module)));
    found
        .filter(|(_, names)| !names.is_empty())
        .map(|(file, names)| format!("{file}: {names:?}"))
        .collect()
}

#[test]
#[ignore = "slow"]
fn only_text_uses_the_encoding_libraries() {
    let breaches = |code: &Crate| {
        found_outside(code, "src/text/", |module| {
            let is_library = |name: &&String| ["encoding_rs", "chardetng"].contains(&name.as_str());
            module.identifiers.iter().filter(is_library).collect()
        })
    };
    let code = example(&[
        ("lib.rs", "mod text; m!(encoding_rs::GBK); #[cfg(test)] use chardetng;"),
        ("text/mod.rs", "use chardetng;"),
    ]);
    assert_eq!(breaches(&code), [r#"src/lib.rs: ["encoding_rs"]"#]);
    assert_none("bytes become text in src/text/ alone", breaches(judge()));
}

#[test]
#[ignore = "slow"]
fn only_language_spells_out_a_language_id() {
    let builtin = fs::read_to_string(repository().join("src/language/builtin.toml")).unwrap();
    let languages: toml::Table = builtin.parse().unwrap();
    let breaches = |code: &Crate| {
        found_outside(code, "src/language/", |module| {
            // The sandbox lists folders of /etc, two of which are named like a language.
            let strings =
                module.strings.iter().filter(|_| module.file != "src/sandbox/system_paths.rs");
            strings.filter(|string| languages.contains_key(*string)).collect()
        })
    };
    let code = example(&[
        ("lib.rs", r#"mod language; const A: &str = "go"; m!("java", "a.c"); // "rust""#),
        ("language/mod.rs", r#"const A: &str = "python";"#),
    ]);
    assert_eq!(breaches(&code), [r#"src/lib.rs: ["go", "java"]"#]);
    assert_none("what is particular to a language belongs in src/language/", breaches(judge()));
}

#[test]
#[ignore = "slow"]
fn only_the_loaders_know_of_kattis_packages() {
    let breaches = |code: &Crate| {
        found_outside(code, "src/load/", |module| {
            let is_allowed = |word| {
                let mut allowed = ALLOWED_FORMAT_WORDS.iter();
                allowed.any(|&(place, known, _)| module.file.starts_with(place) && known == word)
            };
            let is_breach = |name: &&String| {
                let mut words = ["kattis", "package"].into_iter();
                words.any(|word| name.to_lowercase().contains(word) && !is_allowed(word))
            };
            module.identifiers.iter().chain([&module.file]).filter(is_breach).collect()
        })
    };
    let code = example(&[
        ("lib.rs", "mod check; mod load; mod kattis;"),
        ("kattis.rs", "m!(problem.is_PACKAGE);"),
        ("check/mod.rs", "struct KattisRules(Package);"),
        ("load/mod.rs", "struct KattisPackage;"),
    ]);
    let expected = [
        r#"src/lib.rs: ["kattis"]"#,
        r#"src/check/mod.rs: ["Package"]"#,
        r#"src/kattis.rs: ["is_PACKAGE", "src/kattis.rs"]"#,
    ];
    assert_eq!(breaches(&code), expected);
    assert_none("only src/load/ may know a problem's format", breaches(judge()));
}
