//! Generated classes, in which what each person has earned is known.
//!
//! `JUDGE_TEST_SEEDS=1..20 cargo test --test it messy -- --nocapture` tries more of them.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::support::mess::{Files, Worth, archive, pack, pick, submission};
use crate::support::{Course, have};

/// Each name as the roster has it, and as its bearer may type it.
const NAMES: [(&str, &str); 14] = [
    ("Ada Example", "ada example"),
    ("Łukasz Próbka", "Lukasz Probka"),
    ("José Muestra", "MUESTRA JOSE"),
    ("Jörg Müster", "Joerg Muester"),
    ("Søren Prøve", "Soren Prove"),
    ("Иван Примеров", "Ivan Primerov"),
    ("张三", "张三"),
    ("李四", "Li Si"),
    ("山田 太郎", "山田 太郎"),
    ("Νίκος Δείγμα", "νίκος δείγμα"),
    ("Nguyễn Văn Mẫu", "nguyen van mau"),
    ("سمير مثال", "سمير مثال"),
    ("Bo Sample", "Sample, Bo"),
    ("Bo Samples", "bo_samples"),
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Layout {
    Folders,
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
}

struct Person {
    login: String,
    /// The login in the sources that count for this person, which in a group is another's.
    owner: String,
    /// Someone who handed in nothing has none.
    worth: Option<Worth>,
    files: Vec<String>,
}

#[derive(Default)]
struct Tally {
    correct: usize,
    reviewed: usize,
    failing: usize,
}

/// Writes a class and its roster. The last three people are a group, where the layout has groups.
fn generate(
    course: &Course,
    random: &mut TestRng,
    layout: Layout,
    with_greet: bool,
) -> Vec<Person> {
    let (mut people, mut download) = (Vec::<Person>::new(), Files::new());
    let mut roster = "name,username,id,group\n".to_owned();
    let has_groups = matches!(layout, Layout::Folders | Layout::Canvas);
    for (index, (name, typed)) in NAMES.into_iter().enumerate() {
        let (login, number) = (format!("user{}", char::from(b'a' + index as u8)), 4100 + index);
        let group = if has_groups && index + 3 >= NAMES.len() { "red" } else { "" };
        roster += &format!("{name},{login},{number},{group}\n");
        if !group.is_empty() && index + 3 > NAMES.len() {
            let Person { owner, worth, files, .. } = &people[index - 1];
            people.push(Person {
                login,
                owner: owner.clone(),
                worth: *worth,
                files: files.clone(),
            });
            continue;
        }
        let worths =
            [Worth::Right, Worth::Right, Worth::Right, Worth::Half, Worth::Wrong, Worth::Broken];
        let worth = random.random_bool(0.93).then(|| pick(random, &worths));
        let mut files = worth.map(|worth| submission(random, worth, &login)).unwrap_or_default();
        let names = files.iter().map(|(name, _)| name.clone()).collect();
        if with_greet && worth.is_some() {
            files.push((
                "greet.c".into(),
                b"int puts(const char *);\nint main(void) { puts(\"hello\"); }".into(),
            ));
        }
        let folder = if group.is_empty() { pick(random, &[name, typed, &login]) } else { group };
        let canvas: String = if group.is_empty() { name } else { group }.rsplit(' ').collect();
        let packed =
            if worth.is_some() { pack(random, files, layout == Layout::Folders) } else { files };
        download.extend(packed.into_iter().zip(9000 + 100 * index..).map(
            |((file, content), upload)| {
                let place = match layout {
                    Layout::Folders => format!("{folder}/{file}"),
                    Layout::Canvas => format!("{}_{number}_{upload}_{file}", canvas.to_lowercase()),
                    Layout::Moodle => format!("{name}_{}_assignsubmission_file/{file}", 70 + index),
                    Layout::Blackboard => {
                        format!("Lab 1_{login}_attempt_2025-10-10-09-05-00_{file}")
                    }
                    Layout::Brightspace => {
                        format!("{}-500001 - {name} - Oct 10, 2025 1022 AM/{file}", 70 + index)
                    }
                };
                (place, content)
            },
        ));
        people.push(Person { owner: login.clone(), login, worth, files: names });
    }
    course.write("class.zip", archive(&download)).write("roster.csv", roster);
    people
}

fn check(person: &Person, report: &Value, tally: &mut Tally) -> Result<(), String> {
    let is_theirs = |student: &&Value| {
        student["identity"].to_string().contains(&format!("\"{}\"", person.login))
    };
    let rows: Vec<_> = report["students"].as_array().unwrap().iter().filter(is_theirs).collect();
    let [row] = rows[..] else { return Err(format!("has {} rows", rows.len())) };
    let mut results = report["results"].as_array().unwrap().iter();
    let result = results.find(|it| it["student"] == row["id"] && it["problem"] == "sum").unwrap();
    let (score, earned) = (result["score"].as_f64(), person.worth.map_or(0.0, Worth::score));
    let sources = result["sources"].to_string();
    if sources.matches(" by user").count()
        != sources.matches(&format!(" by {}.", person.owner)).count()
    {
        return Err(format!("was given another's program: {result:#}"));
    }
    tally.correct += usize::from(person.worth == Some(Worth::Right));
    tally.failing += usize::from(earned == 0.0);
    match score {
        Some(score) if score == earned => Ok(()),
        None if earned > 0.0 && result["message"].is_string() => {
            tally.reviewed += usize::from(person.worth == Some(Worth::Right));
            Ok(())
        }
        _ => Err(format!("earned {earned}, and got {result:#}")),
    }
}

#[test]
#[ignore = "slow"]
fn nobody_gets_less_or_more_than_their_own_work_earns() {
    if !["python3", "javac", "node"].into_iter().all(have) {
        return;
    }
    let seeds = std::env::var("JUDGE_TEST_SEEDS").unwrap_or("0..1".into());
    let (first, end) = seeds.split_once("..").expect("a range, such as 1..20");
    let (mut tally, mut failures) = (Tally::default(), Vec::new());
    for seed in first.parse::<u8>().unwrap()..end.parse().unwrap() {
        let random = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        for layout in [
            Layout::Folders,
            Layout::Canvas,
            Layout::Moodle,
            Layout::Blackboard,
            Layout::Brightspace,
        ] {
            let (course, with_greet) =
                (Course::sum("[limits]\ntime = '20s'"), random.random_bool(0.5));
            if with_greet {
                course
                    .write("problems/greet/problem.toml", "")
                    .case("greet", "sample/1", "", "hello\n");
            }
            let people = generate(&course, random, layout, with_greet);
            let output = course.grade("class.zip --roster roster.csv");
            assert!(
                course.path("results/report.json").exists(),
                "seed {seed}, {layout:?}: {output:?}"
            );
            let report = course.report();
            for person @ Person { login, files, .. } in &people {
                let failure = check(person, &report, &mut tally).err();
                failures.extend(
                    failure.map(|why| {
                        format!("seed {seed}, {layout:?}: {login} with {files:?} {why}")
                    }),
                );
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    let Tally { correct, reviewed, failing } = tally;
    println!(
        "{} of {correct} correct programs were graded without review; {failing} zeros stood",
        correct - reviewed
    );
    assert!(failing > 0 && reviewed * 10 <= correct, "{reviewed} of {correct} went to review");
}
