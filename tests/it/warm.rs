//! Warm starts: when they are made, and that they change no outcome.

use std::fs;

use crate::support::rig::Rig;
use crate::support::{Course, Output, assert_verdict, have};

/// A language whose programs print how they were built.
const PROBE: &str = r#"
[language.probe]
extensions = ["probe"]
build = ["sh", "{main}", "{flags}"]
run = ["cat", "./said"]
[language.probe.warm]
make = ["sh", "-c", "mkdir kept && cp seed kept/shared"]
files = { seed = "warm" }
"#;
const BY_FLAG: &str = "flags = [\"{dir}/kept/shared\"]\n";
const SAY: &str = "if [ -n \"$1\" ]; then cat \"$1\"; else echo cold; fi > said\n";

/// A course that expects `warm`.
fn rig_with(settings: &str) -> Rig {
    Rig::new(Course::single("", "", "warm\n"), settings)
}

#[test]
fn one_edit_after_another_earns_a_warm_start_and_other_flags_do_not_share_it() {
    let settings = format!("{PROBE}{BY_FLAG}repaid_by = 2");
    let rig = rig_with(&settings);
    let verdicts =
        (0..4).map(|edit| rig.run("p.probe", &format!("{SAY}# {edit}"))["verdict"].take());
    assert_eq!(verdicts.collect::<Vec<_>>(), ["WA", "WA", "AC", "AC"]);
    assert_eq!(rig.cached("shared").len(), 1);
    rig.course.write("judge.toml", settings.replace("\nrun =", "\nenv = { A = \"1\" }\nrun ="));
    assert_verdict(&rig.run("p.probe", SAY), "WA");
}

#[test]
fn a_class_has_it_from_the_first_build_where_the_source_suits() {
    let rig = rig_with(&format!("{PROBE}{BY_FLAG}repaid_by = 3\nonly = '^if'"));
    for (student, before) in [("a", ""), ("b", "true\n"), ("c", "")] {
        rig.course
            .write(format!("submissions/{student}/p.probe"), format!("{before}{SAY}#{student}"));
    }
    let report = rig.judge(&["grade", "-j1"]).exits(0).json();
    let verdicts = report["results"].as_array().unwrap().iter().map(|result| &result["verdict"]);
    assert_eq!(verdicts.collect::<Vec<_>>(), ["AC", "WA", "AC"]);
}

#[test]
#[cfg(target_os = "linux")]
fn no_build_alters_what_the_next_gets() {
    for (settings, file) in [(BY_FLAG, "$1"), ("copy = \"kept\"", "kept/shared")] {
        let rig = rig_with(&format!("{PROBE}{settings}"));
        let spoil =
            format!("cat {file} > said; chmod 666 {file}; echo spoilt > {file}; rm -rf kept");
        assert_verdict(&rig.run("p.probe", &spoil), "AC");
        assert_eq!(fs::read_to_string(&rig.cached("shared")[0]).unwrap(), "warm");
        assert_verdict(&rig.run("p.probe", &format!("cat {file} > said")), "AC");
    }
}

#[test]
fn a_warm_start_that_is_damaged_is_made_again_and_one_that_fails_is_done_without() {
    let rig = rig_with(&format!("{PROBE}{BY_FLAG}"));
    assert_verdict(&rig.run("p.probe", SAY), "AC");
    fs::write(&rig.cached("shared")[0], "damaged").unwrap();
    assert_verdict(&rig.run("p.probe", &format!("{SAY}# edited")), "AC");
    let result = rig.run("p.probe", "echo \"built with [$1]\"; false");
    assert_eq!(result["message"], "built with []");
    for broken in [PROBE.replace("mkdir", "false"), format!("{PROBE}copy = \"../../../../out\"\n")]
    {
        rig.course.write("judge.toml", format!("{broken}{BY_FLAG}"));
        assert_verdict(&rig.run("p.probe", SAY), "WA");
        assert!(rig.cached("out").is_empty());
    }
}

#[test]
fn a_mistake_in_its_settings_is_a_spec_error() {
    for (keys, words) in [
        ("only = '('", "warm.only"),
        ("final_error = '('", "warm.final_error"),
        ("flags = [\"{folder}\"]", "{folder}"),
    ] {
        rig_with(&format!("{PROBE}{keys}")).judge(&["list"]).exits(2).says(words);
    }
}

/// `WARM` is defined by the warm start alone, and an unusable precompiled header is an error.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "slow"]
fn gcc_takes_the_precompiled_header() {
    if !have("g++") {
        return;
    }
    let settings = r##"
        [language.cpp]
        flags = ["-Werror=invalid-pch"]
        warm = { repaid_by = 0, files = { "all.h" = "#include <bits/stdc++.h>\n#define WARM \"warm\"" } }
    "##;
    let rig = rig_with(settings);
    let source = "// A comment\n#include <bits/stdc++.h>\n#include <bits/stdc++.h>
        int main() { std::cout << WARM; }";
    assert_verdict(&rig.run("p.cpp", source), "AC");
    assert_eq!(rig.cached("all.h.gch").len(), 1);
}

#[test]
fn a_failed_build_is_repeated_without_it_unless_its_error_is_final() {
    let rig = rig_with(&format!("{PROBE}{BY_FLAG}final_error = '^mistake'"));
    for (word, expected) in [("mistake", "mistake, warm"), ("trouble", "trouble, cold")] {
        let source = format!("echo {word}, $(cat \"$1\" 2>&- || echo cold); false");
        assert_eq!(rig.run("p.probe", &source)["message"], expected);
    }
}

const JAVA: &str = "public class P { public static void main(String[] args) {
    Runnable say = () -> System.out.println(\"warm\"); say.run(); } }";

/// With these settings, an archive that is absent or refused is a compile error.
#[test]
#[ignore = "slow"]
fn javac_takes_its_archive_but_one_build_does_not_wait_for_it() {
    if !have("javac") {
        return;
    }
    let rig = rig_with("");
    assert_verdict(&rig.run("P.java", JAVA), "AC");
    assert!(rig.cached("javac.jsa").is_empty());
    let settings = "[language.java]\nflags = [\"-J-Xshare:on\", \"-Xlint:all\"]
        warm = { repaid_by = 0, final_error = '.' }";
    rig.course.write("judge.toml", settings);
    assert_verdict(&rig.run("P.java", JAVA), "AC");
    let archive = format!("-J-XX:SharedArchiveFile={}", rig.cached("javac.jsa")[0].display());
    let mut javac = std::process::Command::new("javac");
    Output::of(javac.args([&archive, "-J-Xlog:class+load", "-version"]))
        .says("com.sun.tools.javac.Main source: shared objects file");
}

#[test]
#[ignore = "slow"]
fn an_archive_or_a_heap_that_javac_refuses_changes_no_outcome() {
    if !have("javac") {
        return;
    }
    let junk = r#"warm = { repaid_by = 0, make = ["/bin/sh", "-c", "seq 99999 > javac.jsa"] }"#;
    for flags in ["[]", r#"["-J-Xmx64m"]"#] {
        let rig = rig_with(&format!("[language.java]\nflags = {flags}\n{junk}"));
        assert_verdict(&rig.run("P.java", JAVA), "AC");
        assert_eq!(rig.cached("javac.jsa").len(), 1);
        let result = rig.run("P.java", "public class P { void main() { int x } }");
        let message = result["message"].as_str().unwrap();
        assert!(
            message.starts_with("P.java:1: error: ") && message.ends_with("1 error"),
            "{message}"
        );
    }
}

#[test]
fn a_batch_builds_what_it_can_and_the_rest_is_built_alone() {
    const BATCH: &str = r#"make = []
batch = ["sh", "-c", 'for it; do grep -q fits "$it" && echo warm > "${it%/*}/said" && echo "${it%/*}"; done; echo ..', "sh"]"#;
    let probe = PROBE.replace("make = ", "# ").replace("\"{main}\"", "\"{sources}\"");
    for (flags, expected) in [("[]", ["AC", "AC", "WA"]), ("['']", ["WA"; 3])] {
        let probe = probe.replace("extensions", &format!("flags = {flags}\nextensions"));
        let rig = rig_with(&format!("{probe}{BATCH}"));
        for (student, remark) in [("a", "fits"), ("b", "fits too"), ("c", "does not")] {
            rig.course.write(format!("submissions/{student}/p.probe"), format!("{SAY}# {remark}"));
        }
        let report = rig.judge(&["grade", "-j1", "--sandbox=none"]).json();
        assert_eq!(
            [0, 1, 2].map(|at| report["results"][at]["verdict"].clone()),
            expected,
            "{flags}"
        );
    }
}

#[test]
#[ignore = "slow"]
fn java_programs_of_one_batch_see_nothing_of_each_other() {
    if !have("javac") {
        return;
    }
    let rig = rig_with("");
    let main = |call: &str| {
        format!(
            "public class P {{ public static void main(String[] a) {{ System.out.println({call}); }} }}"
        )
    };
    let helper = |word: &str| format!("class Word {{ static final String IT = \"{word}\"; }}");
    for (student, source) in [
        ("a", main("Word.IT") + &helper("warm")),
        ("b", main("Word.IT") + &helper("other")),
        ("c", main("Word.IT")),
        ("d", format!("package edu.one;\n{}", main("\"w\u{e4}rm\".replace('\\u00e4', 'a')"))),
    ] {
        rig.course.write(format!("submissions/{student}/P.java"), source);
    }
    // Only the batch can build with this `javac`, which is given no room to start in.
    for (settings, last) in [
        ("", "CE"),
        ("[language.java]\nwarm = { repaid_by = 0, flags = ['-J-Xmx1k'], final_error = '' }", "JE"),
    ] {
        rig.course.write("judge.toml", settings);
        let flags = ["grade", "-j1"].into_iter().chain(crate::support::sandbox_flags());
        let report = rig.judge(&Vec::from_iter(flags)).json();
        let verdicts = [0, 1, 2, 3].map(|at| report["results"][at]["verdict"].clone());
        assert_eq!(verdicts, ["AC", "WA", last, "AC"], "{report:#}");
    }
}
