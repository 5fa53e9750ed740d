//! Failures that are, or may be, the machine's: never a student's zero for good.

use serde_json::Value;

use crate::support::{Course, Output, assert_verdict, have};

/// Judges `p.x`, in a language of shell scripts with these further keys, through `cache`.
fn judge(cache: &Course, keys: &str, source: &str, flags: &[&str]) -> Value {
    let course = Course::single("", "", "ok\n");
    let language = "[language.x]\nextensions = ['x']\nrun = ['sh', '{main}']";
    course.write("judge.toml", format!("{language}\n{keys}")).write("p.x", source);
    let mut judge = course.command();
    judge.env("JUDGE_CACHE_DIR", cache.root()).args(["run", "--format=json", "p", "p.x"]);
    Output::of(judge.args(flags)).result()
}

/// A compiler that fails with these words, and with a number that no other of its runs gives.
fn fails_with(words: &str) -> String {
    format!("build = ['sh', '-c', 'echo {words}; od -An -N8 -tx8 /dev/urandom; exit 1']")
}

#[test]
fn a_compiler_that_the_machine_fails_gives_no_score() {
    let cache = Course::empty();
    for words in ["Killed signal terminated program cc1", "No space left on device"] {
        let result = judge(&cache, &fails_with(words), "", &[]);
        assert!(result["verdict"] == "JE" && result["score"].is_null(), "{result:#}");
        // It may only be quoting the student.
        assert_verdict(&judge(&cache, &fails_with(words), words, &[]), "CE");
    }
}

#[test]
fn a_compile_error_is_stored_only_while_it_must_recur() {
    for (words, flags, stored) in [
        ("syntax error", &[][..], true),
        ("syntax error", &["--no-cache"], false),
        ("syntax error", &["--time-factor=2"], false),
        ("gmp.h: No such file or directory", &[], false),
    ] {
        let (cache, keys) = (Course::empty(), fails_with(words));
        let [first, second] = [&[], flags].map(|flags| judge(&cache, &keys, "", flags));
        assert_verdict(&second, "CE");
        assert_eq!(first["message"] == second["message"], stored, "{words} {flags:?}");
    }
}

#[test]
fn a_crash_that_may_be_the_machines_is_not_stored() {
    let cache = Course::empty();
    for (source, stored) in
        [("exit 1", true), ("kill -9 $$", false), ("echo ModuleNotFoundError >&2; exit 1", false)]
    {
        let [_, second] = [(); 2].map(|()| judge(&cache, "", source, &[]));
        assert_verdict(&second, "RE");
        assert_eq!(second["cases"][0]["cached"], stored, "{source}");
    }
}

#[test]
fn a_change_in_what_counts_as_out_of_memory_is_seen() {
    let (cache, source) = (Course::empty(), "echo full >&2; exit 1");
    assert_verdict(&judge(&cache, "", source, &[]), "RE");
    assert_verdict(&judge(&cache, "out_of_memory = ['full']", source, &[]), "MLE");
}

#[test]
fn an_interpreter_that_runs_nothing_gives_no_score() {
    if !have("python3") {
        return;
    }
    let course = Course::single("", "", "ok\n");
    assert_verdict(&course.result("p", "p.py", "exit(2)"), "RE");
    course.write("judge.toml", "[language.python]\nflags = ['--no-such-flag']");
    let result = course.result("p", "p.py", "print('ok')");
    assert!(result["verdict"] == "JE" && result["score"].is_null(), "{result:#}");
}

#[test]
fn a_path_in_judge_toml_that_the_sandbox_hides_is_no_fault_of_the_student() {
    if crate::support::sandbox_flags().is_none() {
        let course = Course::sum("");
        let tool = course.write("tools/run.sh", "echo 3").path("tools/run.sh");
        let language = format!("[language.x]\nextensions = ['x']\nrun = ['sh', {tool:?}]");
        course.write("judge.toml", language).write("sum.x", "");
        course.judge(&["run", "sum.x"]).exits(2).says("sandbox hides");
    }
}
