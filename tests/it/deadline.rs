//! `judge run --total-time`: which cases get the time, and what the others come to.

use serde_json::Value;

use crate::support::class::RIGHT;
use crate::support::{Course, assert_verdict};

/// This sleeps past its limit where the first number is 0, and is right elsewhere.
const SLEEPS_ON_ZERO: &str = "read a b; [ $a = 0 ] && sleep 60; echo $((a + b))\n";
const GROUPS: &str = "limits.wall = '500ms'
group = [{ name = 'a', points = 60 }, { name = 'b', points = 40 }]";

/// A problem `add`, on whose first group [`SLEEPS_ON_ZERO`] would spend over a minute.
fn course() -> Course {
    let course = Course::class();
    course.write("problems/add/problem.toml", GROUPS).write("add.sh", SLEEPS_ON_ZERO);
    for number in 0..150 {
        course.case("add", &format!("a/{number}"), format!("0 {number}\n"), format!("{number}\n"));
    }
    course.case("add", "b/1", "1 1\n", "2\n").case("add", "b/2", "1 2\n", "3\n");
    course
}

fn cases<'a>(result: &'a Value, verdict: &str) -> Vec<&'a Value> {
    result["cases"].as_array().unwrap().iter().filter(|it| it["verdict"] == verdict).collect()
}

#[test]
#[ignore = "slow"]
fn timeouts_take_no_time_from_a_later_group_or_problem() {
    let course = course();
    course.write("sum.sh", RIGHT);
    let run =
        |flag| course.judge(&["run", flag, "--total-time=8s", "--format=json"]).exits(1).json();
    let first = run("--no-cache");
    let (add, sum) = (&first["results"][0], &first["results"][1]);
    assert_verdict(add, "TLE");
    assert_eq!([&add["score"], &sum["score"]], [40, 100]);
    let left_out = cases(add, "SKIP");
    assert!(left_out[0]["summary"].as_str().unwrap().contains("no time left"));
    let notice = format!("{} cases not run", left_out.len());
    assert!(add["message"].as_str().unwrap().contains(&notice), "{add:#}");

    // What was left out was not stored, so the next run goes on with it.
    let second = run("-j1");
    let timeouts = cases(&second["results"][0], "TLE");
    assert!(timeouts.iter().any(|case| case["cached"] == false));
    assert!(cases(&second["results"][0], "SKIP").iter().all(|case| case["cached"].is_null()));
}

#[test]
fn a_slow_correct_program_gets_no_score_and_later_its_full_one() {
    let course = Course::class();
    course.write("problems/sum/problem.toml", "limits.wall = '10min'");
    course.write("sum.sh", "while read a b; do [ $a = 10 ] && sleep 4; echo $((a + b)); done\n");
    let cut = course.judge(&["run", "--total-time=2s", "--no-cache", "--format=json"]).exits(2);
    let cut = cut.result();
    assert_verdict(&cut, "JE");
    assert!(cut["score"].is_null() && cut["message"].as_str().unwrap().contains("ran out"));
    assert_eq!(course.judge(&["run", "--format=json"]).exits(0).result()["score"], 100);
}

#[test]
fn a_build_that_the_deadline_stops_is_no_compile_error() {
    let course = Course::class();
    let settings = course.read("judge.toml") + "build = ['sh', '-c', 'sleep 100']\n";
    course.write("judge.toml", settings).write("sum.sh", RIGHT);
    let result = course.judge(&["run", "--total-time=1s", "--format=json"]).exits(2).result();
    assert_verdict(&result, "JE");
    assert_eq!(result["message"], "the time for judging ran out; judge it again with more time");
}

#[test]
fn with_time_to_spare_a_deadline_changes_no_verdict() {
    let course = course();
    let verdicts = |flag| {
        let args =
            ["run", "add", "--case=a/[123]", "--case=b", "--no-cache", "--format=json", flag];
        let result = course.judge(&args).exits(1).result();
        assert!(result["message"].is_null(), "{result:#}");
        ["TLE", "AC", "SKIP"].map(|verdict| cases(&result, verdict).len())
    };
    assert_eq!([verdicts("--total-time=60min"), verdicts("-j1")], [[3, 2, 0]; 2]);
}

#[test]
#[ignore = "slow"]
fn a_control_that_is_cut_short_confirms_a_zero_only_by_what_it_has_passed() {
    let course = course();
    course.write("add.sh", "sleep 60");
    let score_beside = |reference: &str| {
        course.write("problems/add/solutions/reference.sh", reference);
        let args =
            ["run", "add", "--case=a", "-j1", "--no-cache", "--total-time=6s", "--format=json"];
        course.judge(&args).result()["score"].take()
    };
    assert_eq!(score_beside("sleep 60"), Value::Null);
    assert_eq!(score_beside(&format!("sleep 0.35; {RIGHT}")), 0);
}
