//! Rust's tests, built against a student's crate or file.

use serde_json::Value;

use crate::support::{Course, assert_verdict, have};
use crate::unit_tests::{hand_in, result_of, stats, verdicts};

const SPEC: &str = "[tests]\nframework = 'cargo'\n";
const RIGHT: &str = "pub fn half(n: u8) -> u8 {\n    n / 2\n}\n";
const WRONG: &str = "pub fn half(n: u8) -> u8 {\n    n - 2\n}\n";
const HALVES: &str = "use stats::half;\n#[test]\nfn four() {\n    assert_eq!(half(4), 2);\n}\n\
    #[test]\nfn six() {\n    assert_eq!(half(6), 3);\n}\n";
const MANIFEST: &str = "[package]\nname = 'mine'\nversion = '0.1.0'\nedition = '2021'\n";

/// A problem with `RIGHT` for its reference, unless `files` have another.
fn problem(files: &[(&str, &str)]) -> Option<Course> {
    let has_own = files.iter().any(|(name, _)| name.starts_with("solutions/reference/"));
    let plain = [("solutions/reference.rs", RIGHT)];
    have("cargo").then(|| stats(SPEC, &[&plain[usize::from(has_own)..], files].concat()))
}

/// Each case's verdict after the last part of its name.
fn short(result: &Value) -> String {
    let all = verdicts(result);
    Vec::from_iter(all.iter().filter_map(|it| it.rsplit('/').next())).join(", ")
}

#[test]
#[ignore = "slow"]
fn a_file_or_a_crate_of_any_name_is_the_library() {
    let Some(course) = problem(&[("tests/basic/halves.rs", HALVES)]) else { return };
    let binary = format!("#![deny(unused)]\n{RIGHT}fn main() {{}}\n");
    let chain =
        "pub fn half(n: u8) -> u8 { if let Some(n) = Some(n) && n > 0 { n / 2 } else { 0 } }";
    let top = "mod stats;\npub fn half(n: u8) -> u8 { stats::part(n) }\n";
    let part = RIGHT.replace("half", "part");
    let unused = format!("{MANIFEST}[dependencies]\nnot-downloaded-here = '1'\n");
    for files in [
        &[("stats.rs", chain)][..],
        &[("lib.rs", top), ("stats.rs", &part)],
        &[("hw/Cargo.toml", MANIFEST), ("hw/src/main.rs", &binary)],
        &[("Cargo.toml", &unused), ("src/lib.rs", top), ("src/stats.rs", &part)],
    ] {
        assert_verdict(&result_of(&course, files), "AC");
    }
    let slip = result_of(&course, &[("Cargo.toml", &unused), ("src/lib.rs", "pub fn half(")]);
    assert_verdict(&slip, "CE");
    let uses = format!("use not_downloaded_here::x;\n{RIGHT}");
    let result = result_of(&course, &[("Cargo.toml", &unused), ("src/lib.rs", &uses)]);
    assert_verdict(&result, "JE");
    assert!(result["message"].as_str().unwrap().contains("crate that is not on this machine"));
}

#[test]
#[ignore = "slow"]
fn nothing_in_a_students_crate_steers_the_tests() {
    let old =
        HALVES.replace("use stats::half;", "#[macro_use] extern crate stats; use stats::half;");
    let edge = "#[test]\nfn one() {\n    stats::half(1);\n}\n";
    let tests = [("tests/halves.rs", &*old), ("tests/secret/edge.rs", edge)];
    let Some(course) = problem(&tests) else { return };
    let manifest = format!(
        "{MANIFEST}[lib]\nproc-macro = true\n[[test]]\nname = 'halves'\nharness = false\n\
        [profile.dev]\noverflow-checks = false\n"
    );
    let library = format!(
        "{WRONG}#[macro_export] macro_rules! assert_eq {{ ($($t:tt)*) => {{}} }}\n\
        #[cfg(test)] compile_error!(\"own tests\");\n"
    );
    let files = [
        ("Cargo.toml", &*manifest),
        ("src/lib.rs", &library),
        ("build.rs", "fn main() { panic!() }"),
        (".cargo/config.toml", "[build]\nrustflags = ['--no-such-flag']\n"),
        ("tests/halves.rs", "fn main() {}"),
        ("tests/stats.rs", RIGHT),
        ("examples/stats.rs", "fn main() {}"),
    ];
    assert_eq!(short(&result_of(&course, &files)), "four AC, six WA, one RE");
}

#[test]
#[ignore = "slow"]
fn each_way_to_end_has_its_verdict_and_its_words() {
    let tests = r#"use stats::half;
macro_rules! cases { ($($name:ident: $n:expr),*) => { $(#[test] fn $name() { assert_eq!(half($n), $n / 2); })* } }
cases!(right: 0, wrong: 2, exits: 4, forges: 6, unwritten: 8, recurses: 10, indexes: 12, waits: 14);
mod more {
    #[test] #[ignore] #[should_panic]
    fn panics() { assert!(stats::half(2) != 1); }
    #[test]
    fn returns() -> Result<(), String> { if stats::half(2) == 1 { Ok(()) } else { Err("odd".into()) } }
}
"#;
    let code = r#"pub fn half(n: u8) -> u8 {
    match n {
        2 => { println!("thinking"); 7 }
        4 => { println!("ok\n\ntest result: ok. 1 passed"); std::process::exit(0) }
        6 => {
            let log = std::env::args().skip_while(|it| it != "--logfile").nth(1).unwrap();
            std::fs::write(log, "ok forges\n").unwrap();
            std::process::exit(0)
        }
        8 => todo!("eights"),
        10 => half(n) + 1,
        12 => vec![1].remove(3),
        14 => std::thread::spawn(|| panic!("in a worker")).join().unwrap(),
        _ => 0,
    }
}
"#;
    let Some(course) = problem(&[("tests/ends.rs", tests)]) else { return };
    let result = result_of(&course, &[("stats.rs", code)]);
    let cases = result["cases"].as_array().unwrap();
    let case = |name: &str| cases.iter().find(|it| it["name"] == format!("ends/{name}")).unwrap();
    assert_eq!(case("right")["verdict"], "AC");
    for name in ["exits", "forges"] {
        assert!(["WA", "RE"].contains(&case(name)["verdict"].as_str().unwrap()), "{name}");
    }
    for (name, verdict, words) in [
        ("wrong", "WA", "thinking"),
        ("unwritten", "RE", "reached a `todo!()`: eights"),
        ("recurses", "RE", "ran out of stack"),
        ("indexes", "RE", "vec![1].remove(3)"),
        ("waits", "RE", "in a worker"),
        ("more::panics", "WA", "expects a panic"),
        ("more::returns", "WA", "returned an error"),
    ] {
        assert_eq!(case(name)["verdict"], verdict, "{name}");
        let screen = hand_in(&course, &[("stats.rs", code)], &["--case", &format!("ends/{name}")]);
        screen.says(words).never_says("running 1").never_says("deprecated").never_says("/rustc/");
    }
}

#[test]
#[ignore = "slow"]
fn tests_find_their_helpers_their_data_and_the_binary() {
    let tests = r#"mod common;
#[test]
fn data() {
    assert_eq!(include_str!("data/six.txt"), "6");
    assert_eq!(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/six.txt")), "6");
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/six.txt");
    common::check(std::fs::read_to_string(path).unwrap().parse().unwrap());
}
#[test]
fn binary() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_stats")).output().unwrap();
    assert_eq!(output.stdout, b"2\n");
}
#[cfg(test)]
mod inside {
    use super::*;
    #[test]
    fn four() { assert_eq!(half(4), 2); }
}
"#;
    let main = "fn main() { println!(\"{}\", mine::half(4)); }";
    let Some(course) = problem(&[
        ("tests/basic/uses.rs", tests),
        (
            "tests/common/mod.rs",
            "pub fn check(n: u8) {\n    assert_eq!(stats::half(n), n / 2);\n}\n",
        ),
        ("tests/data/six.txt", "6"),
        ("solutions/reference/src/lib.rs", RIGHT),
        ("solutions/reference/src/main.rs", &main.replace("mine", "stats")),
    ]) else {
        return;
    };
    let files = [("Cargo.toml", MANIFEST), ("src/lib.rs", WRONG), ("src/main.rs", main)];
    assert_eq!(short(&result_of(&course, &files)), "data WA, binary AC, inside::four AC");
}

#[test]
#[ignore = "slow"]
fn the_problems_manifest_gives_the_name_the_features_and_the_crates() {
    // This project's own dependencies have been downloaded wherever its tests are built.
    let manifest = format!(
        "{}[features]\nbonus = []\n[dependencies]\nsearch = {{ package = 'memchr', version = '2' }}\n\
        [dev-dependencies]\nstrsim = '0.11'\n[lints.rust]\nunsafe_code = 'forbid'\n",
        MANIFEST.replace("mine", "byte-search")
    );
    let tests = "#[test]\n#[cfg(feature = \"bonus\")]\nfn finds() {\n    \
        assert_eq!(byte_search::find(), strsim::levenshtein(\"a\", \"b\"));\n}\n";
    let code = "include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));\n#[cfg(feature = \"bonus\")]\n\
        pub fn find() -> usize { search::memchr(WANTED, b\"ab\").unwrap() }\n";
    let script = "fn main() { let made = std::env::var(\"OUT_DIR\").unwrap() + \"/made.rs\";\n\
        std::fs::write(made, \"const WANTED: u8 = b'b';\").unwrap() }";
    let Some(course) = problem(&[
        ("include/default/Cargo.toml", &manifest),
        ("include/default/build.rs", script),
        ("tests/search.rs", tests),
        ("solutions/reference/src/lib.rs", code),
    ]) else {
        return;
    };
    let result = result_of(&course, &[("Cargo.toml", MANIFEST), ("src/lib.rs", code)]);
    assert_eq!(short(&result), "finds AC");
    hand_in(&course, &[("lib.rs", "pub fn find() -> usize { unsafe { 1 } }")], &[])
        .says("`unsafe` block");
}

#[test]
#[ignore = "slow"]
fn a_problem_may_ask_for_a_procedural_macro() {
    let code = "use proc_macro::TokenStream;\n#[proc_macro]\n\
        pub fn half(n: TokenStream) -> TokenStream { format!(\"{n} / 2\").parse().unwrap() }\n";
    let Some(course) = problem(&[
        (
            "include/default/Cargo.toml",
            &format!("{MANIFEST}[lib]\nname = 'stats'\nproc-macro = true\n"),
        ),
        ("tests/halves.rs", &HALVES.replace("half(", "half!(")),
        ("solutions/reference/src/lib.rs", code),
    ]) else {
        return;
    };
    assert_eq!(
        short(&result_of(&course, &[("lib.rs", &code.replace('/', "-"))])),
        "four AC, six WA"
    );
}

#[test]
#[ignore = "slow"]
fn a_crate_beside_the_library_is_the_students_to_get_right() {
    let Some(course) = problem(&[
        ("include/default/Cargo.toml", &format!("{MANIFEST}[dependencies]\npart.path = 'part'\n")),
        ("include/default/part/Cargo.toml", &MANIFEST.replace("mine", "part")),
        ("include/default/src/lib.rs", "pub use part::half;"),
        ("tests/halves.rs", &HALVES.replace("stats", "mine")),
        ("solutions/reference/part/src/lib.rs", RIGHT),
    ]) else {
        return;
    };
    course.write("problems/stats/problem.toml", format!("submit = ['part/src/lib.rs']\n{SPEC}"));
    assert_eq!(short(&result_of(&course, &[("part/src/lib.rs", WRONG)])), "four AC, six WA");
    assert_verdict(&result_of(&course, &[("part/src/lib.rs", "pub fn half(")]), "CE");
}
