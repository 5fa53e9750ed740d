//! Feedback files and index.html.

use serde_json::json;

use crate::support::Course;
use crate::support::browser::Browser;
use crate::support::class::{HALF, RIGHT, WRONG};

const MARKUP: &str = "</script><img src=x onerror=alert(1)>";
/// A program that leaves its input unread is grouped by that, and not by what it prints.
const READ_ALL: &str = "cat >/dev/null\n";

/// Five students: two with the same wrong program, one who prints markup, and one with a `JE`.
fn graded(flags: &str) -> Course {
    let course = Course::class();
    let markup = format!("{READ_ALL}echo '{MARKUP}{}'\n", "x".repeat(150));
    let wrong = &format!("{READ_ALL}{WRONG}");
    for (student, source) in [("ada", RIGHT), ("bob", wrong), ("cyd", wrong), ("<i>", &markup)] {
        // Another test must not store other times for the same program between two gradings.
        let own = course.root().file_name().unwrap().display().to_string();
        course.write(format!("submissions/{student}/sum.sh"), format!("{source}# {own}\n"));
    }
    course.write("submissions/zoe.zip", "not an archive");
    course.write("adjust.csv", "student,problem,score,note\nbob,sum,9,was ill\n");
    course.grade(&format!("--adjust adjust.csv {flags}")).exits(2);
    course
}

#[test]
fn feedback_is_fit_to_send() {
    let course = graded("");
    for ending in ["txt", "html"] {
        let bob = course.read(format!("results/feedback/bob.{ending}"));
        for shown in ["Wrong answer on sample/1", "secret/1", "score to 9, in place of 0"] {
            assert!(bob.contains(shown), "no {shown} in {bob}");
        }
        for private in ["700001", "777777", "was ill", "cyd", "cached", "submissions/", "\x1b"] {
            assert!(!bob.contains(private), "{private} in {bob}");
        }
        let zoe = course.read(format!("results/feedback/zoe.{ending}"));
        assert!(zoe.contains("not a zero") && !zoe.contains("0/100"), "{zoe}");
    }
    let index = course.read("results/index.html");
    assert!(index.contains("700001") && index.contains("was ill"));
    course.grade("--reveal").exits(2);
    for ending in ["txt", "html"] {
        assert!(course.read(format!("results/feedback/bob.{ending}")).contains("777777"));
    }
}

#[test]
fn merge_writes_the_pages_that_grade_wrote() {
    let course = graded("");
    // Two equal programs may run at once, each with its own times. The cache keeps one set.
    course.grade("--adjust adjust.csv").exits(2);
    course.grade("--shard 1/1 --out shard").exits(2);
    course.judge(&["merge", "shard", "--out=merged", "--adjust=adjust.csv"]).exits(2);
    for page in ["index.html", "feedback/bob.html", "feedback/bob.txt"] {
        assert!(course.read(format!("results/{page}")) == course.read(format!("merged/{page}")));
    }
}

#[test]
fn a_line_of_input_is_named_only_where_each_has_its_answer() {
    let course = Course::class();
    let second_is_wrong = format!("{HALF}{READ_ALL}echo 5\n");
    for (student, source) in [("a", &*second_is_wrong), ("b", &second_is_wrong), ("c", WRONG)] {
        course.write(format!("submissions/{student}/sum.sh"), source);
    }
    course.write("problems/sum/cases/sample/1.in", "1 2\n2 3\n");
    course.write("problems/sum/cases/sample/1.out", "3\n5\n").grade("").exits(0);
    let sentence = "print <code>5</code> for <code>-1 1</code>, where <code>0</code> is expected";
    assert!(course.read("results/index.html").contains(sentence));
    course.case("sum", "basic/2", "1 2\n", "3\n5\n").grade("").exits(0);
    assert!(course.read("results/index.html").contains("print <code>5</code>, where"));
}

#[test]
fn the_pages_work_in_a_browser() {
    let Some(mut browser) = Browser::start() else { return };
    let course = graded("");
    browser.open(&course.path("results/index.html"));
    sorts_and_searches(&mut browser);
    opens_programs_by_keyboard(&mut browser);
    shows_the_class(&mut browser);
    fits_a_dark_phone(&mut browser, &course);
    assert!(browser.complaints.is_empty(), "{:?}", browser.complaints);
}

const NAMES: &str = "#grid tbody th";

fn sorts_and_searches(browser: &mut Browser) {
    assert_eq!(
        browser.texts("#grid tbody tr"),
        ["<i> 0 WA 0", "ada 100 AC 100", "bob 9 WA adjusted 9", "cyd 0 WA 0", "zoe JE"]
    );
    for order in [["ada", "bob", "<i>", "cyd", "zoe"], ["<i>", "cyd", "bob", "ada", "zoe"]] {
        browser.click("#grid thead th:last-child button");
        assert_eq!(browser.texts(NAMES), order);
    }
    browser.press("/ w a");
    assert_eq!(browser.texts(NAMES), ["<i>", "cyd", "bob"]);
}

fn opens_programs_by_keyboard(browser: &mut Browser) {
    browser.press("ArrowDown ArrowDown Enter");
    browser.wait_for("document.querySelector('dialog').open");
    assert_eq!(browser.texts("#viewer-name"), ["cyd"]);
    assert_eq!(browser.texts(".diff .changed td"), ["3", "1"]);
    browser.press("k");
    browser.click(".program > details:last-child summary");
    assert!(browser.texts(".lines").last().unwrap().contains(MARKUP));
    assert_eq!(browser.ask("document.images.length"), 0);
    browser.press("Escape");
    browser.wait_for("!document.querySelector('dialog').open");
    assert_eq!(browser.ask("document.activeElement.hash"), "#0-0");
}

fn shows_the_class(browser: &mut Browser) {
    let mut view = |name: &str, selector| {
        browser.click(&format!("#tabs [href='#{name}']"));
        browser.wait_for(&format!("!document.getElementById('view-{name}').hidden"));
        browser.texts(selector)
    };
    assert_eq!(view("statistics", ".tiles dd"), ["27.25 / 100", "4.5"]);
    assert_eq!(
        view("statistics", ".rates tr"),
        ["sample/1 1/4", "basic/1 1/4", "secret/1 hidden 1/4"]
    );
    assert_eq!(
        view("alike", "details"),
        ["2 students print 1 for 1 2, where 3 is expected (sample/1, line 1) bob cyd"]
    );
    assert_eq!(view("identical", ".members a"), ["bob", "cyd"]);
    assert_eq!(view("review", ".findings dt"), ["zoe: sum", "bob: sum"]);
}

fn fits_a_dark_phone(browser: &mut Browser, course: &Course) {
    let phone = json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false});
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    let name = course.report()["students"][0]["feedback"].take();
    browser.open(&course.path(format!("results/feedback/{}.html", name.as_str().unwrap())));
    browser.wait_for("document.querySelector('.letter') != null");
    assert_eq!(browser.texts("h1"), ["<i>"]);
    assert!(browser.texts(".diff .changed .bad")[0].starts_with(MARKUP));
    assert_eq!(browser.ask("document.documentElement.scrollWidth <= 360"), true);
    for (scheme, is_dark) in [("light", false), ("dark", true)] {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        browser.call("Emulation.setEmulatedMedia", features);
        let red = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]";
        assert_eq!(browser.ask(&format!("{red} < 64")), is_dark);
    }
}
