//! Feedback files and index.html.

use serde_json::json;

use crate::support::Course;
use crate::support::browser::{Browser, unpacked};
use crate::support::class::{HALF, RIGHT, SHELL, WRONG};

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
    let index = unpacked(&course.read("results/index.html"));
    assert!(index.contains("700001") && index.contains("was ill"));
    course.grade("--reveal").exits(2);
    for ending in ["txt", "html"] {
        assert!(course.read(format!("results/feedback/bob.{ending}")).contains("777777"));
    }
}

#[test]
#[ignore = "slow"]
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
#[ignore = "slow"]
fn the_pages_work_in_a_browser() {
    let Some(mut browser) = Browser::start() else { return };
    let course = graded("");
    browser.open(&course.path("results/index.html"));
    sorts_and_searches(&mut browser);
    opens_programs_by_keyboard(&mut browser);
    shows_the_class(&mut browser);
    fits_a_dark_phone(&mut browser, &course);
    browser.assert_no_complaints();
}

const NAMES: &str = "#grid tbody th";
const LOADED: &str = "document.querySelector('dialog[open] .program') != null";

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
    browser.wait_for(LOADED);
    assert_eq!(browser.texts("#viewer-name"), ["cyd"]);
    assert_eq!(browser.texts(".diff .changed td"), ["3", "1"]);
    browser.press("k");
    browser.wait_for(LOADED);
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
    browser.resize(360, 700);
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

/// Five visible cases and five hidden ones, of 30 lines each, on which `wrong` and `other` print a
/// wrong line 25, each their own, and `crash` crashes.
fn failing_everywhere() -> Course {
    let course = Course::empty();
    course.write("judge.toml", SHELL).write("problems/echo/problem.toml", "");
    for case in 0..10 {
        let lines =
            |word| String::from_iter((1..=30).map(|line| format!("{word} {case}.{line}\n")));
        let group = if case < 5 { "basic" } else { "secret" };
        course.case("echo", &format!("{group}/{case}"), lines("in"), lines("😀"));
    }
    let wrong = |word| format!("sed 's/in/😀/; 25s/25/{word}/'");
    let crash = "read a b; echo \"out $b\"; echo \"<b>err $b\" >&2; exit 3".to_owned();
    for (student, source) in [("crash", crash), ("other", wrong("<>")), ("wrong", wrong("xy"))] {
        course.write(format!("submissions/{student}/echo.sh"), source);
    }
    course
}

#[test]
#[ignore = "slow"]
fn the_index_has_the_evidence_on_every_failure() {
    let Some(mut browser) = Browser::start() else { return };
    let course = failing_everywhere();
    // Nothing but the shards' reports is left for `merge` to make the page from.
    for shard in [1, 2] {
        course.grade(&format!("--shard {shard}/2 --out shard-{shard}")).exits(0);
    }
    for folder in ["problems", "submissions"] {
        std::fs::remove_dir_all(course.path(folder)).unwrap();
    }
    course.judge(&["merge", "shard-1", "shard-2", "--out=results"]).exits(0);
    browser.open(&course.path("results/index.html"));
    browser.click("#grid td a");
    for word in [None, Some("<>"), Some("xy")] {
        browser.wait_for(LOADED);
        assert_eq!(browser.texts("details.bad > summary").len(), 10);
        for case in 0..10 {
            let failure = format!("details.bad:nth-of-type({})", case + 1);
            browser.ask(&format!("document.querySelector('{failure}').open = true"));
            browser.wait_for(&format!("document.querySelector('{failure} .expected') != null"));
            let mut texts = |selector| browser.texts(&format!("{failure} > {selector}"));
            assert!(texts("summary")[0].ends_with(&format!("/{case}")));
            assert_eq!(texts("div li")[29], format!("in {case}.30"));
            if let Some(word) = word {
                let line = |end| format!("😀 {case}.{end}");
                assert_eq!(texts(".diff .changed td"), [line("25"), line(word)]);
                assert_eq!(texts(".diff mark"), ["25", word]);
                browser.click(&format!("{failure} .expected summary"));
            } else {
                assert_eq!(texts(".lines li"), [format!("out {case}.1")]);
                assert_eq!(texts("pre"), [format!("<b>err {case}.1")]);
            }
            let expected = format!("{failure} .expected li");
            browser.wait_for(&format!("document.querySelector('{expected}') != null"));
            assert_eq!(browser.texts(&expected)[29], format!("😀 {case}.30"));
        }
        browser.press("j");
    }
    // Of programs that are asked for in quick succession, the last one stays.
    browser.ask("for (const row of [1, 2, 0]) follow(rows[row].cells[1].firstChild)");
    browser.wait_for(LOADED);
    assert_eq!(browser.texts("#viewer-name"), ["crash"]);
    assert!(browser.texts(".result > p code")[0].contains("crash/echo.sh"));
    browser.assert_no_complaints();
}

#[test]
#[ignore = "slow"]
fn further_details_reach_no_student_and_hidden_ones_no_report() {
    let course = failing_everywhere();
    let pages = |flags: &str| {
        course
            .grade(&format!("--report html=staff.html --report json=staff.json {flags}"))
            .exits(0);
        let files =
            ["results/index.html", "staff.html", "staff.json", "results/feedback/crash.html"];
        files.map(|file| unpacked(&course.read(file)))
    };
    let have = |pages: &[String; 4], text: &str| pages.each_ref().map(|page| page.contains(text));
    let (plain, revealed) = (pages(""), pages("--reveal"));
    assert_eq!(have(&plain, "err 4.1"), [true, true, false, false]);
    assert_eq!(have(&plain, "err 9.1"), [true, false, false, false]);
    assert_eq!(have(&plain, "in 9.30"), [true, false, false, false]);
    assert_eq!(have(&revealed, "err 9.1"), [true, true, false, false]);
    assert_eq!(have(&revealed, "in 9.30"), [true, true, true, false]);
    let run = course.judge(&["run", "--format=json", "--reveal", "echo", "submissions/crash"]);
    run.exits(1).never_says("further_details").never_says("case_texts");
}

#[test]
fn merge_names_damaged_details_and_writes_nothing() {
    let course = failing_everywhere();
    course.grade("--shard 1/1").exits(0);
    let mut report = course.report();
    report["results"][1]["further_details"] = "AAAA".into();
    course.write("shard.json", report.to_string());
    let merged = course.judge(&["merge", "shard.json", "--out=merged"]);
    merged.exits(2).says("of other on echo is damaged").says("grade that shard again");
    assert!(!course.path("merged/index.html").exists());
}

#[test]
fn the_index_says_what_each_kind_of_case_expects() {
    let course = Course::empty();
    let cases = "[[case]]\nname = 'a'\nstdout = { contains = 'needle' }\nstderr = 'oops'\n\
        creates = { 'out.txt' = 'made' }\n";
    course.write("problems/p/problem.toml", "").write("problems/p/cases/basic/cases.toml", cases);
    course
        .write("judge.toml", SHELL)
        .write("submissions/ada/p.sh", "kill -SEGV $$")
        .grade("")
        .exits(0);
    let texts = course.report()["case_texts"]["p"]["basic/a"]["expected"].take();
    let shown = |it: &serde_json::Value| json!([it["title"], it["text"]["lines"]]);
    assert_eq!(
        texts.as_array().unwrap().iter().map(shown).collect::<serde_json::Value>(),
        json!([
            ["Expected output to contain", ["needle"]],
            ["Expected stderr", ["oops"]],
            ["Expected out.txt", ["made"]]
        ])
    );
}
