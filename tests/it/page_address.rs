//! The index keeps its state in its address, and its history has no dead step.

use crate::support::Course;
use crate::support::browser::Browser;
use crate::support::class::{RIGHT, WRONG};

/// Ninety students, of whom all but every third hand in one long and wrong program.
fn opened() -> Option<(Browser, Course)> {
    let mut browser = Browser::start()?;
    let course = Course::class().with_problem("add");
    let wrong = format!("cat >/dev/null\n{WRONG}{}", "# more\n".repeat(200));
    for student in 10..100 {
        let source = if student % 3 == 0 { RIGHT } else { &wrong };
        course.write(format!("submissions/s{student}/sum.sh"), source);
    }
    course.grade("").exits(0);
    browser.resize(1200, 700);
    browser.open(&course.path("results/index.html"));
    Some((browser, course))
}

/// The student whose row is just below the grid's headings.
fn top_row(browser: &mut Browser) -> String {
    browser.texts("#grid thead");
    let below = browser.edge("#grid thead", "bottom") + 15.0;
    let row = format!("document.elementFromPoint(100, {below}).closest('tr')");
    browser.ask(&format!("{row}.cells[0].innerText")).as_str().unwrap().into()
}

fn wait_for_view(browser: &mut Browser, view: &str) {
    browser.wait_for(&format!("!isGoingBack && !viewer.open && !byId('view-{view}').hidden"));
}

#[test]
#[ignore = "slow"]
fn a_reload_and_a_return_keep_what_was_shown() {
    let Some((mut browser, course)) = opened() else { return };
    assert_eq!(browser.search("wa sum").len(), 60);
    (0..2).for_each(|_| browser.click("#grid thead th button"));
    browser.ask("sheet.scrollTop = 900");
    let top = top_row(&mut browser);
    assert!(top.as_str() < "s80", "{top}");
    browser.reload();
    assert_eq!(top_row(&mut browser), top);
    assert_eq!(browser.ask("search.value"), "wa sum");
    assert_eq!(browser.texts("#grid tbody th a")[..2], ["s98", "s97"]);

    browser.click("#grid [href='#88-1']");
    browser.press("j j");
    assert_eq!(browser.viewed(), "s95 sum 3 of 60");
    browser.click(".result > details:nth-of-type(2) summary");
    browser.ask("document.querySelector('.sources').scrollTop = 500");
    let open = browser.texts(".result > details[open] > summary");
    assert_eq!(open.len(), 3);
    let assert_kept = |browser: &mut Browser| {
        assert_eq!(browser.viewed(), "s95 sum 3 of 60");
        assert_eq!(browser.texts(".result > details[open] > summary"), open);
        assert_eq!(browser.ask("document.querySelector('.sources').scrollTop"), 500);
    };
    browser.reload();
    assert_kept(&mut browser);
    browser.open(&course.path("results/feedback/s10.html"));
    browser.come_back();
    assert_kept(&mut browser);

    // The address names the student, so it holds when the rows move and the list loses the program.
    course.write("submissions/a/sum.sh", RIGHT).write("submissions/s95/sum.sh", RIGHT);
    course.grade("").exits(0);
    browser.reload();
    assert_eq!(browser.viewed(), "s95 sum");
    browser.press("j");
    assert_eq!(browser.viewed(), "s94 sum 3 of 59");
    browser.assert_no_complaints();
}

#[test]
#[ignore = "slow"]
fn a_group_is_still_stepped_through_after_a_reload() {
    let Some((mut browser, _course)) = opened() else { return };
    browser.click("#tabs [href='#identical']");
    browser.click("#view-identical details:nth-of-type(2) summary");
    browser.ask("scrollTo(0, 0)");
    browser.click("#view-identical details:nth-of-type(2) a");
    browser.press("j");
    assert_eq!(browser.viewed(), "s15 sum 2 of 30");
    browser.reload();
    assert_eq!(browser.viewed(), "s15 sum 2 of 30");
    // A look at another of the student's problems does not leave the group.
    browser.press("h");
    assert_eq!(browser.viewed(), "s15 add 2 of 30");
    browser.press("j");
    assert_eq!(browser.viewed(), "s18 sum 3 of 30");
    browser.press("Escape");
    wait_for_view(&mut browser, "identical");
    assert_eq!(browser.ask("document.activeElement.textContent"), "s18");

    browser.resize(400, 300);
    browser.ask("scrollTo(0, 200)");
    browser.wait_for("location.hash.includes('y=200')");
    browser.reload();
    assert_eq!(browser.ask("scrollY"), 200);
    browser.assert_no_complaints();
}

#[test]
#[ignore = "slow"]
fn back_has_no_step_for_a_program_that_was_closed() {
    let Some((mut browser, _course)) = opened() else { return };
    browser.click("#tabs [href='#statistics']");
    (0..2).for_each(|_| browser.click("#tabs [href='#students']"));
    browser.search("wa");
    for row in [0, 1, 3] {
        browser.click(&format!("#grid [href='#{row}-1']"));
        browser.press("j Escape Escape");
        wait_for_view(&mut browser, "students");
    }
    // Nor does it if the next is opened before the browser has closed the last.
    browser.ask("cursor.click(); closeViewer(); cursor.click()");
    browser.wait_for("!isGoingBack");
    assert_eq!(browser.viewed(), "s14 sum 4 of 60");
    browser.ask("history.back()");
    wait_for_view(&mut browser, "students");
    assert_eq!(browser.ask("search.value"), "wa");
    browser.ask("history.forward()");
    assert_eq!(browser.viewed(), "s14 sum 4 of 60");
    browser.click("#close");
    wait_for_view(&mut browser, "students");
    browser.ask("history.back()");
    wait_for_view(&mut browser, "statistics");
    browser.assert_no_complaints();
}

#[test]
#[ignore = "slow"]
fn an_address_that_is_old_or_mistyped_opens_the_page() {
    let Some((mut browser, _course)) = opened() else { return };
    for address in ["#900-0", "#nowhere?sort=x&top=y&fails=z&toggled=7&student=%&list=9&y=q"] {
        browser.ask(&format!("location.hash = '{address}'"));
        assert_eq!(browser.texts("#grid tbody th a").len(), 90);
        assert_eq!(browser.ask("viewer.open"), false);
    }
    // This is also what a link has that is opened in a new tab.
    browser.ask("location.hash = '#2-1'");
    assert_eq!(browser.viewed(), "s12 sum 3 of 90");
    browser.assert_no_complaints();
}
