//! The ways from the index to a student: the search, the statistics and the list to review.

use crate::support::Course;
use crate::support::browser::Browser;
use crate::support::class::{RIGHT, SHELL, WRONG};

const ROSTER: &str = "id,name\nam,Ana Müller\nob,Seán O'Brien\nda,Luc D’Arcy-Weiß\n\
    on,Ole Sørensen\nns,Nicole Slater\n";

/// Two problems of three cases. On `maze`, `am` is first wrong and then prints without end.
fn opened() -> Option<(Browser, Course)> {
    let mut browser = Browser::start()?;
    let course = Course::empty();
    course.write("judge.toml", SHELL).write("roster.csv", ROSTER);
    for (problem, name) in [("maze", "The labyrinth"), ("b", "Stones")] {
        course.write(format!("problems/{problem}/problem.toml"), format!("name = '{name}'"));
        for (case, number) in [("basic/1", 1), ("basic/2", 2), ("secret/a b&c", 3)] {
            course.case(problem, case, format!("{number} 0\n"), format!("{number}\n"));
        }
    }
    for (student, maze, b) in [
        ("am", "read a b; [ $a = 1 ] && echo 0 || yes", RIGHT),
        ("ob", WRONG, "exit 3"),
        ("da", "exit 3", WRONG),
        ("on", RIGHT, RIGHT),
        ("ns", "read a b; echo $((a % 3))", RIGHT),
    ] {
        course.write(format!("submissions/{student}/maze.sh"), maze);
        course.write(format!("submissions/{student}/b.sh"), b);
    }
    course.grade("--roster roster.csv").exits(0);
    browser.resize(1200, 700);
    browser.open(&course.path("results/index.html"));
    Some((browser, course))
}

#[test]
#[ignore = "slow"]
fn a_search_finds_names_as_they_are_typed_and_verdicts_on_any_case() {
    let Some((mut browser, _course)) = opened() else { return };
    for (query, wanted) in [
        ("Müller, Ana", "am"),
        ("muller,ana", "am"),
        ("ana MUELLER", "am"),
        ("Mu\u{308}ller", "am"),
        ("O’Brien", "ob"),
        ("obrien sean", "ob"),
        ("d'arcy weiss", "da"),
        ("Arcy–Weiß", "da"),
        ("sorensen", "on"),
        ("sean b", "ob"),
        ("ole", "am on"),
        ("ole maze müller", "am"),
        ("late", ""),
        ("re", "da ob"),
        ("re maze", "da"),
        ("b RE", "ob"),
        ("re laby", "da"),
        ("re wa", "da ob"),
        ("re wa maze", ""),
        ("ac maze", "on"),
        ("maze", "am da ns ob on"),
        ("nobody", ""),
    ] {
        let mut found = browser.search(query);
        found.sort();
        assert_eq!(found.join(" "), wanted, "{query}");
    }
    // Steps go through the programs that were found, whichever problem each is in.
    browser.search("re");
    (0..2).for_each(|_| browser.click("#grid thead th button"));
    browser.press("Enter Enter");
    assert_eq!(browser.viewed(), "ob b 1 of 2");
    browser.press("j j");
    assert_eq!(browser.viewed(), "da maze 2 of 2");
    browser.assert_no_complaints();
}

#[test]
#[ignore = "slow"]
fn the_hardest_case_leads_to_those_who_fail_it() {
    let Some((mut browser, _course)) = opened() else { return };
    browser.search("nobody");
    browser.click("#tabs [href='#statistics']");
    let hardest = browser.texts(".hardest li");
    assert_eq!(hardest[..2], ["maze: secret/a b&c 4 of 5 fail", "maze: basic/2 3 of 5 fail"]);
    browser.click(".hardest a");
    browser.reload();
    assert_eq!(browser.texts("#fails, #found"), ["Failing secret/a b&c of maze", "4 of 5"]);
    browser.click("#grid thead th button");
    assert_eq!(browser.texts("#grid tbody th a"), ["am", "da", "ns", "ob"]);
    browser.press("/ Enter Enter");
    for (place, student, verdict) in
        [(1, "am", "Output limit exceeded"), (2, "da", "Runtime error")]
    {
        assert_eq!(browser.viewed(), format!("{student} maze {place} of 4"));
        let open = browser.texts(".failure[open] > summary");
        assert_eq!(open, [format!("{verdict} on secret/a b&c")]);
        assert_eq!(browser.texts(".failure[open] > div li"), ["3 0"]);
        browser.press("j");
    }
    browser.press("Escape");
    browser.click("#fails");
    assert_eq!(browser.texts("#grid tbody th a").len(), 5);
    browser.assert_no_complaints();
}

#[test]
#[ignore = "slow"]
fn an_entry_to_review_leads_to_what_settles_it() {
    let Some(mut browser) = Browser::start() else { return };
    let course = Course::class().with_problem("add");
    course.write("submissions/ada/sum.sh", RIGHT).write("submissions/ada/add.sh", RIGHT);
    course.write("submissions/ada/essay.odp", "An essay");
    course.write("submissions/zoe.zip", "not an archive").grade("").exits(2);
    browser.open(&course.path("results/index.html"));
    browser.click("#tabs [href='#review']");
    browser.click("[data-title='Notes'] a");
    assert_eq!(browser.viewed(), "ada Overview 1 of 1");
    assert_eq!(browser.texts(".overview .callout"), ["not judged: essay.odp"]);
    browser.press("Escape");
    browser.click("[data-title='Not graded'] a");
    browser.press("j");
    assert_eq!(browser.viewed(), "zoe sum 2 of 2");
    let table = browser.ask("document.querySelector('.result pre').textContent");
    course.write("marks.csv", table.as_str().unwrap().replace("POINTS", "40"));
    course.grade("--adjust marks.csv").exits(2);
    assert_eq!(course.scores()[1], "zoe,,40,");
    browser.assert_no_complaints();
}
