//! What the staff see of a fault or a review, and students do not.

use crate::support::browser::unpacked;
use crate::support::class::{RIGHT, zip};
use crate::support::{Course, Output, command};

const SECRET: &str = "the-staffs-words";

/// A fault of each of the problem's programs: its spec, and the file that quotes [`SECRET`].
fn faults() -> [(&'static str, &'static str, String); 3] {
    let crash = format!("echo {SECRET} >&2; exit 1");
    [
        ("check.program = 'check.sh'", "check.sh", crash.clone()),
        ("check.program = 'check.sh'\ncheck.interactive = true", "check.sh", crash),
        ("check.program = 'check.c'", "check.c", format!("#error {SECRET}\n")),
    ]
}

#[test]
fn a_fault_of_the_problem_is_quoted_to_the_staff_alone() {
    for (spec, file, source) in faults() {
        let course = Course::class();
        course
            .write("problems/sum/problem.toml", spec)
            .write(format!("problems/sum/{file}"), source);
        course.write("submissions/ada/sum.sh", RIGHT);
        let root = course.root().to_str().unwrap();
        course.grade(&format!("{root}/submissions --reveal")).exits(2);
        assert!(unpacked(&course.read("results/index.html")).contains(SECRET), "{spec}");

        let kinds = ["csv", "junit", "html", "markdown", "gradescope"];
        let mut words = vec!["run".to_owned(), format!("--problems={root}/problems")];
        words.extend(kinds.map(|kind| format!("--report={kind}={root}/out/{kind}")));
        Output::of(command(&course.path("submissions/ada")).args(words)).exits(2).says(SECRET);
        let feedback = ["txt", "html"].map(|ending| format!("results/feedback/ada.{ending}"));
        for name in kinds.map(|kind| format!("out/{kind}")).into_iter().chain(feedback) {
            let sent = course.read(&name);
            for private in [SECRET, root, file, "problems/", "submissions/"] {
                assert!(!sent.contains(private), "{private} in {name}:\n{sent}");
            }
        }
        assert!(course.read("results/feedback/ada.txt").contains("not a zero"));
    }
}

#[test]
fn a_student_is_told_which_archive_could_not_be_opened() {
    let course = Course::class();
    let inner = zip(&[("sum.sh", RIGHT), ("extra.zip", "damaged")]);
    let entries = [("ada/hw.zip", &b"damaged"[..]), ("bo/hw.zip", &inner), ("cy.zip", b"damaged")];
    let entries = [&entries[..], &[("di/sum.rar", b"Rar!")]].concat();
    course.write("downloads.zip", zip(&entries)).grade("downloads.zip").exits(2);
    for (student, archive) in
        [("ada", "hw.zip"), ("bo", "hw.zip/extra.zip"), ("cy", "cy.zip"), ("di", "sum.rar")]
    {
        for ending in ["txt", "html"] {
            let sent = course.read(format!("results/feedback/{student}.{ending}"));
            let sent = sent.split_whitespace().collect::<Vec<_>>().join(" ");
            assert!(sent.contains(&format!("nothing in them was judged: {archive}.")), "{sent}");
            assert!(!sent.contains("downloads.zip") && !sent.contains("should be named"), "{sent}");
        }
    }
}

#[test]
fn a_runs_report_names_the_archive_that_was_not_opened() {
    for archive in ["hw.zip", "sum.rar"] {
        let course = Course::class();
        course.write(archive, "damaged").judge(&["run", "--report=gradescope=sent"]).exits(2);
        let sent = course.read("sent");
        assert!(sent.contains(archive) && sent.contains("themselves"), "{sent}");
    }
}

#[test]
fn a_review_names_no_classmate_to_a_student() {
    let course = Course::class();
    course.write("submissions/bobby/sum.sh", RIGHT).write("roster.csv", "name\nBob Sample\n");
    course.grade("--roster roster.csv").exits(2).says("bobby");
    let sent = course.read("results/feedback/Bob Sample.txt");
    assert!(sent.contains("Your instructor has to look") && !sent.contains("bobby"), "{sent}");
}

#[test]
fn a_line_of_usage_does_not_show_the_instructors_home() {
    let (course, home) = (Course::class(), Course::empty());
    course.write("submissions/ada/sum.sh", "echo \"$0\"\n");
    let mut judge = course.command();
    judge.env("HOME", home.root()).env("JUDGE_CACHE_DIR", home.path("cache"));
    Output::of(judge.arg("grade").args(crate::support::sandbox_flags())).exits(0);
    let sent = course.read("results/feedback/ada.txt");
    assert!(sent.contains("~/cache") && !sent.contains(home.root().to_str().unwrap()), "{sent}");
}
