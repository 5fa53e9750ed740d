//! `judge run --watch`

use std::fs::{self, File};
use std::process::Child;
use std::time::{Duration, Instant};

use crate::support::{Course, SUM_C, have};
use crate::unit_authoring::{BASIC, RIGHT, course as with_tests};

/// A watching judge, which writes all that it says to `log.txt` beside the program.
struct Watcher<'a> {
    course: &'a Course,
    child: Child,
    read: usize,
}

impl<'a> Watcher<'a> {
    fn start(course: &'a Course, args: &[&str]) -> Self {
        let (log, mut command) = (File::create(course.path("log.txt")).unwrap(), course.command());
        command.args(["run", "--watch"]).args(args).stdout(log.try_clone().unwrap()).stderr(log);
        Self { course, child: command.spawn().unwrap(), read: 0 }
    }

    fn unread(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.course.path("log.txt")).unwrap()[self.read..]).into()
    }

    /// What the next pass says.
    fn pass(&mut self) -> String {
        let began = Instant::now();
        while !self.unread().ends_with("Ctrl-C ends this.\n") {
            assert!(began.elapsed() < Duration::from_secs(120), "no pass: {}", self.unread());
            std::thread::sleep(Duration::from_millis(20));
        }
        let said = self.unread();
        self.read += said.len();
        said
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn each_save_is_judged_with_the_failed_cases_first() {
    if !have("cc") {
        return;
    }
    let course = Course::sum("");
    let save = |source: &str| {
        course.write(".sum.c.new", source);
        fs::rename(course.path(".sum.c.new"), course.path("sum.c")).unwrap();
    };
    save(&SUM_C.replace("a + b", "a < 0 ? 77 : a + b"));
    let mut watcher = Watcher::start(&course, &["sum.c"]);
    assert!(watcher.pass().contains("2 of 3 cases passed"));
    save("int main(");
    assert!(watcher.pass().contains("could not be built"));
    save(SUM_C);
    let said = watcher.pass();
    let (early, full) =
        said.split_once("of the 1 case that failed before, now passing: 1").unwrap();
    assert!(early.contains("sum.c changed") && full.contains("3 of 3 cases passed"), "{said}");
    course.write("problems/sum/problem.toml", "points = [");
    assert!(watcher.pass().contains("error"));
    course.write("problems/sum/problem.toml", "points = 7");
    assert!(watcher.pass().contains("7/7 points"));
}

#[test]
#[ignore = "slow"]
fn a_new_program_is_noticed_and_the_judges_own_output_is_not() {
    if !have("cc") {
        return;
    }
    let course = Course::sum("");
    let mut watcher = Watcher::start(&course, &["--report=json=report.json"]);
    assert!(watcher.pass().contains("No program was found"));
    course.write("sum.c", SUM_C.replace("a + b", "(a + b) % 1000"));
    assert!(watcher.pass().contains("Only hidden cases fail"));
    course.write("sum.c", SUM_C.replace("a + b", "(a + b) % 100"));
    let said = watcher.pass();
    assert!(said.contains("now passing: 0") && !said.contains("777777"), "{said}");
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(watcher.unread(), "");
}

#[test]
fn a_new_unit_test_is_noticed() {
    let course = with_tests("");
    let mut watcher = Watcher::start(course.write("stats.py", RIGHT), &["stats.py"]);
    assert!(watcher.pass().contains("3 of 3"));
    course
        .write("problems/stats/tests/basic/test_mean.py", BASIC.replace("def test_one", "def one"));
    assert!(watcher.pass().contains("2 of 2"));
}
