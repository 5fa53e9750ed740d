//! Sources, marks and lateness in the index and in the feedback page.

use crate::support::Course;
use crate::support::browser::{Browser, unpacked};
use crate::support::class::{RIGHT, SHELL};

const NAME: &str = "Maximiliana Featherstonehaugh";
const SETTINGS: &str = "roster = 'roster.csv'\ntimezone = 'UTC'\n[assignment.hw]\n\
    problems = ['add', 'sum']\ndue = 2026-10-10T23:59:00\nlate = { per_day = '10%' }\n";
const SPEC: &str = "name = 'Internationalisation'\n[[group]]\nname = 'basic'\npoints = 90\n\
    [[group]]\nname = 'design'\npoints = 10\nmanual = true\n";
const MARKS: &str = "student,problem,group,score,file,line,feedback,note\n\
    ada,sum,design,8,,,Clear names,\n\
    ada,sum,,-2,sum.sh,83,This <b>loop</b> repeats `read`,asked twice\n\
    ada,sum,,,sum.sh,900,Beyond the end,\n\
    ada,add,,,,1,,only for us\n\
    bob,sum,,EX,,,,\n\
    dee,sum,design,10,,,,\n\
    dee,sum,,+5,,,,\n";

/// `ada` is late and marked, `bob` excused from one problem, `cyd` unmarked, and `dee` crashes.
fn graded() -> Course {
    let course = Course::empty();
    course
        .write("judge.toml", format!("{SETTINGS}{SHELL}"))
        .write("problems/sum/problem.toml", SPEC);
    course.case("sum", "basic/largest_difference", "1 2\n", "3\n");
    let course = course.with_problem("add");
    course.write("roster.csv", format!("id,name\nada,{NAME}\nbob,Bob B\ncyd,Cyd C\ndee,Dee D\n"));
    let long =
        format!("# It's a sum.\n{}echo -n \"\" # {}\n{RIGHT}", "\n".repeat(80), "wide ".repeat(50));
    for (student, source) in [("ada", &*long), ("bob", RIGHT), ("cyd", RIGHT), ("dee", "exit 3")] {
        course.write(format!("submissions/{student}/sum.sh"), source);
        course.write(format!("submissions/{student}/add.sh"), RIGHT);
    }
    let times = "student,submitted\nada,2026-10-12 09:00\nbob,2026-10-12 09:00\n\
        cyd,2026-10-09 09:00\ndee,2026-10-09 09:00\n";
    course.write("times.csv", times).write("marks.csv", MARKS);
    course.write("more.csv", "student,assignment,due\nbob,hw,2026-10-13 23:59\n");
    course.grade("--assignment hw --times times.csv --extensions more.csv --adjust marks.csv");
    course
}

#[test]
#[ignore = "slow"]
fn the_index_shows_lateness_and_marks_and_finds_them() {
    let Some(mut browser) = Browser::start() else { return };
    let course = graded();
    browser.resize(1200, 700);
    browser.open(&course.path("results/hw/index.html"));
    assert_eq!(
        browser.texts("#grid tbody tr"),
        [
            &format!("ada {NAME} 2 days late 100 AC 96 AC adjusted −40 156"),
            "bob Bob B 100 AC AC excused 200",
            "cyd Cyd C 100 AC 90 AC unmarked",
            "dee Dee D 100 AC 15 RE adjusted 115",
        ]
    );
    for (query, wanted) in [
        ("late", "ada"),
        ("extension", "bob"),
        ("excused", "bob"),
        ("unmarked", "cyd"),
        ("unm sum", "cyd"),
        ("unmarked add", ""),
        ("adjusted", "ada dee"),
        ("adjusted late", "ada"),
        ("commented", "ada"),
    ] {
        assert_eq!(browser.search(query).join(" "), wanted, "{query}");
    }
    let tiles = ["Mean of 3 157 / 200", "Median 156", "Late 1", "Excused 1", "Unmarked 1"];
    assert_eq!(browser.texts(".tiles div"), tiles);
    browser.click(".tiles div:last-child a");
    assert_eq!(browser.texts("#grid tbody th a"), ["cyd"]);
    browser.click("#tabs [href='#statistics']");
    let summary = &browser.texts(".cards .card:last-child > p")[0];
    assert!(summary.starts_with("Mean 60, median 90, of 90 points from the tests"), "{summary}");

    browser.click("#tabs [href='#review']");
    assert_eq!(browser.texts("[data-title='Late work'] dd"), ["2 days late: -40"]);
    assert_eq!(browser.texts("#view-review details"), ["sum: design 1 program cyd"]);
    browser.click("#view-review .members a");
    assert_eq!(browser.viewed(), "cyd sum 1 of 1");
    assert_eq!(browser.texts(".marks"), ["Not marked yet: design."]);
    browser.press("Escape");
    browser.click("#view-review .warnings a");
    assert_eq!(browser.viewed(), "ada sum 1 of 1");

    browser.click("#viewer-problems a");
    assert_eq!(browser.viewed(), "ada Overview 1 of 1");
    let overview = browser.texts(".overview").concat();
    for part in ["156 / 200", "2026-10-12 09:00", "90 from the tests + 8", "196 - 40 = 156"] {
        assert!(overview.contains(part), "no {part} in {overview}");
    }
    browser.click(".overview > p a");
    browser.wait_for("document.querySelector('.letter') != null");
    assert_eq!(browser.texts("h1"), [NAME]);
    browser.assert_no_complaints();
}

#[test]
#[ignore = "slow"]
fn a_total_that_waits_for_a_time_or_is_excused_is_no_zero() {
    let Some(mut browser) = Browser::start() else { return };
    let course = graded();
    course.write("judge.toml", format!("{}{SHELL}", SETTINGS.replace("23:59", "12:00")));
    course.write(
        "times.csv",
        course.read("times.csv").replace("ada,2026-10-12 09:00", "ada,2026-10-10"),
    );
    course.write("marks.csv", format!("{MARKS}bob,add,,EX,,,,\n"));
    course.grade("--assignment hw --times times.csv --adjust marks.csv");
    browser.resize(1200, 700);
    browser.open(&course.path("results/hw/index.html"));
    browser.click("#grid thead th:last-child button");
    assert_eq!(browser.texts("#grid td:last-child"), ["115", "", "excused", ""]);
    assert_eq!(browser.texts(".tiles div")[0], "Mean of 1 115 / 200");
    browser.click("#tabs [href='#review']");
    browser.click("[data-title='Lateness to settle'] a");
    assert_eq!(browser.viewed(), "ada Overview 1 of 1");
    assert_eq!(browser.texts(".overview .total"), ["No total yet"]);
    assert!(browser.texts(".overview .warn")[0].contains("--times"));
    browser.open(&course.path("results/hw/feedback/bob.html"));
    assert_eq!(browser.texts(".total"), ["Excused"; 3]);
    browser.assert_no_complaints();
}

#[test]
#[ignore = "slow"]
fn the_source_stands_beside_the_result_with_its_colours_and_comments() {
    let Some(mut browser) = Browser::start() else { return };
    let course = graded();
    browser.resize(1200, 700);
    browser.open(&course.path("results/hw/index.html"));
    browser.click("#grid [href='#0-1']");
    assert_eq!(browser.viewed(), "ada sum 1 of 4");
    let comment = ".source > :nth-child(83) .comment";
    assert_eq!(browser.texts(comment), ["-2 This <b>loop</b> repeats read Private: asked twice"]);
    let is_in_view =
        |browser: &mut Browser| (0.0..700.0).contains(&browser.edge(comment, "bottom"));
    assert!(is_in_view(&mut browser));
    browser.ask("document.querySelector('.sources').scrollTop = 0");
    assert!(!is_in_view(&mut browser));
    browser.click(".marks a");
    assert!(is_in_view(&mut browser));
    assert_eq!(browser.texts(".source li > b"), ["while", "do", "done"]);
    let colour = "it => getComputedStyle(document.querySelector('.source ' + it)).color";
    assert_eq!(browser.ask(&format!("new Set(['li', 'b', 'i', 'u'].map({colour})).size")), 4);
    browser.press("j j j");
    assert_eq!(browser.viewed(), "dee sum 4 of 4");
    assert_eq!(browser.texts(".source li"), ["exit 3"]);
    assert!(browser.edge(".source", "left") > browser.edge(".failure", "right"));
    assert!(browser.edge(".source", "top") < browser.edge(".failure", "top"));

    browser.resize(320, 700);
    browser.press("k k k");
    assert_eq!(browser.viewed(), "ada sum 1 of 4");
    assert_eq!(
        browser.ask("viewer.scrollWidth <= 320 && pane.scrollWidth <= pane.clientWidth"),
        true
    );
    browser.click("#to-source");
    assert!(browser.edge(".source", "top") < 350.0);
    browser.assert_no_complaints();
}

#[test]
fn the_line_of_a_crash_or_of_a_compile_error_is_pointed_out() {
    if !crate::support::have("python3") {
        return;
    }
    let course = Course::class();
    course.write("submissions/ada/sum.py", "a = 1\r\nprint(a // 0)\r\n");
    course.write("submissions/bob/sum.py", "a = 1\nif a\n").grade("").exits(0);
    let index = unpacked(&course.read("results/index.html"));
    for line in ["print(a // <var>0</var>)</ol>", "<b>if</b> a</ol>"] {
        assert!(index.contains(&format!("<li>a = <var>1</var><li class=\"bad\">{line}")), "{line}");
    }
}

#[test]
#[ignore = "slow"]
fn feedback_shows_the_marks_and_the_arithmetic_and_nothing_private() {
    let course = graded();
    let page = |student: &str| course.read(format!("results/hw/feedback/{student}.html"));
    for private in ["asked twice", "only for us", "marks.csv", "Private", "<script", "--adjust"] {
        assert!(!page("ada").contains(private), "{private}");
    }
    assert!(page("bob").contains("You are excused from this problem"));
    assert!(page("cyd").contains("No score yet") && page("cyd").contains("Not marked yet: design"));

    let Some(mut browser) = Browser::start() else { return };
    browser.resize(320, 700);
    browser.open(&course.path("results/hw/feedback/ada.html"));
    assert_eq!(browser.texts(".top .total"), ["156 / 200"]);
    let remarks = browser.texts("main > .callout").concat();
    assert!(
        remarks.contains("2026-10-12 09:00") && remarks.contains("196 - 40 = 156"),
        "{remarks}"
    );
    assert_eq!(
        browser.texts(".marks p"),
        [
            "design: 8/10 Clear names",
            "-2 at sum.sh:83 This <b>loop</b> repeats read",
            "sum.sh:900 Beyond the end",
            "Score: 90 from the tests + 8 for design - 2 = 96.",
        ]
    );
    assert_eq!(browser.texts(".sources [open] > summary"), ["Source sum.sh 1 comment"]);
    browser.click(".marks a");
    assert_eq!(browser.texts(":target .comment"), ["-2 This <b>loop</b> repeats read"]);
    browser.ask("document.querySelector(':target').parentNode.scrollLeft = 400");
    assert!(browser.edge(":target", "left") < 0.0);
    assert!(browser.edge(".comment", "left") > 0.0 && browser.edge(".comment", "right") < 320.0);
    assert_eq!(browser.ask("document.documentElement.scrollWidth <= 320"), true);
    browser.click("#problem-2 .result > details > summary");
    assert_eq!(browser.texts("#problem-2 td")[1], "basic/largest_difference");
    assert_eq!(browser.ask(BROKEN_WORDS), serde_json::json!([]));
    browser.assert_no_complaints();
}

/// The words of the headings and the tables that lie on more than one line.
const BROKEN_WORDS: &str =
    "[...document.querySelectorAll('h1, h2, .contents span, .groups span, td')]
    .map(it => it.firstChild).filter(it => it?.data).flatMap(text =>
        [...text.data.matchAll(/\\w+/g)].filter(word => {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            return range.getClientRects().length > 1;
        }).map(word => word[0]))";
