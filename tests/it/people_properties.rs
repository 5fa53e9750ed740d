//! Generated classes, in which it is known whose each program is, through `grade` and `merge`.

use std::cell::Cell;
use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{Course, Output};

/// Each person's name on the roster, another spelling of it, and a name that nobody could place.
const PEOPLE: [[&str; 3]; 8] = [
    ["Sample, Ada", "ADA SAMPLE", "octocat"],
    ["Sample, Bob", "bob_sample", "xXslayerXx"],
    ["Przykład, Łukasz", "Lukasz Przyklad", "k9"],
    ["Eksempel, Øystein", "oeystein eksempel", "viking"],
    ["Müßig, Jürgen", "Juergen Muessig", "Desktop"],
    ["Пример, Иван", "Ivan Primer", "vanya"],
    ["张三", "San Zhang", "小猫"],
    ["Wang, Xiaoming", "王小明", "tom"],
];

/// What one person calls their work.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Conduct {
    Absent,
    Login,
    Spelling,
    NumberAndName,
    /// Their name, with the number of the person who is this many rows further on.
    Mistyped(usize),
    Nickname,
    /// Their group hands in for them and for the next or the previous person.
    Group,
    /// The first of such a pair hands in for both, under their own login.
    ForTeammate,
    /// The first of such a pair hands in for both, under their own number and both names.
    BothNames,
}

/// The ways in which two people hand in one piece of work.
const SHARED: [Conduct; 3] = [Conduct::Group, Conduct::ForTeammate, Conduct::BothNames];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Shape {
    Folders,
    LooseFiles,
    Sections,
    Canvas,
}

#[derive(Debug)]
struct Class {
    conduct: [Conduct; PEOPLE.len()],
    shape: Shape,
    has_group_column: bool,
    /// Whether the roster has only names and logins, so that the export must supply the rest.
    has_short_roster: bool,
}

fn classes() -> impl Strategy<Value = Class> {
    let conduct = prop_oneof![
        5 => Just(Conduct::Absent),
        6 => Just(Conduct::Login),
        6 => Just(Conduct::Spelling),
        4 => Just(Conduct::NumberAndName),
        1 => (1..PEOPLE.len()).prop_map(Conduct::Mistyped),
        1 => Just(Conduct::Nickname),
        1 => prop::sample::select(&SHARED[..]),
    ];
    let shapes = vec![Shape::Folders, Shape::LooseFiles, Shape::Sections, Shape::Canvas];
    let parts = (prop::array::uniform8(conduct), prop::sample::select(shapes), any::<[bool; 2]>());
    parts.prop_map(|(mut conduct, shape, [has_group_column, has_short_roster])| {
        for pair in conduct.chunks_mut(2) {
            if let Some(&shared) = pair.iter().find(|it| SHARED.contains(it)) {
                pair.fill(shared);
            }
        }
        Class { conduct, shape, has_group_column, has_short_roster }
    })
}

impl Class {
    /// The score that `person` has earned. No two authors earn the same, and none earns zero.
    fn earned(&self, person: usize) -> usize {
        match self.conduct[person] {
            Conduct::Absent => 0,
            shared if SHARED.contains(&shared) => 10 * (person / 2 * 2 + 1),
            _ => 10 * (person + 1),
        }
    }

    /// The name of the submission that counts for `person`.
    fn submission(&self, person: usize) -> Option<String> {
        let [listed, spelling, nickname] = PEOPLE[person];
        let (group, first) =
            (format!("crew{}", ["red", "blue", "pink", "grey"][person / 2]), person / 2 * 2);
        Some(match (self.conduct[person], self.shape) {
            (Conduct::Absent, _) => return None,
            (shared, Shape::Canvas) if SHARED.contains(&shared) => {
                format!("{group}_{}", 4000 + first)
            }
            (_, Shape::Canvas) => {
                format!("{}_{}", listed.replace(", ", "").to_lowercase(), 4000 + person)
            }
            (Conduct::Group, _) => group,
            (Conduct::ForTeammate, _) => format!("U{first}x"),
            (Conduct::BothNames, _) => {
                format!("202500{first}_{}_{}", PEOPLE[first][1], PEOPLE[first + 1][1])
            }
            (Conduct::Login, _) => format!("U{person}x"),
            (Conduct::Spelling, _) => spelling.into(),
            (Conduct::NumberAndName, _) => format!("202500{person}_{spelling}"),
            (Conduct::Mistyped(off), _) => {
                format!("202500{}_{spelling}", (person + off) % PEOPLE.len())
            }
            (Conduct::Nickname, _) => nickname.into(),
        })
    }

    /// Whether the roster, without aliases, says whose the work of `person` is.
    fn is_plain(&self, person: usize) -> bool {
        match self.conduct[person] {
            Conduct::Group => self.has_group_column,
            Conduct::ForTeammate | Conduct::BothNames => {
                self.shape == Shape::Canvas && self.is_grouped(person)
            }
            Conduct::Mistyped(_) | Conduct::Nickname => self.shape == Shape::Canvas,
            _ => true,
        }
    }

    /// Whether the tables give their group. Nothing else could tell of a teammate's work.
    fn is_grouped(&self, person: usize) -> bool {
        self.conduct[person] == Conduct::ForTeammate
            || (self.has_group_column && SHARED.contains(&self.conduct[person]))
    }

    fn table(&self, last_title: &str, last_cell: impl Fn(usize) -> String) -> String {
        let row = |person: usize| {
            let is_grouped = self.is_grouped(person);
            let group = ["Crew Red", "Crew Blue", "Crew Pink", "Crew Grey"][person / 2];
            let (name, id, group) =
                (PEOPLE[person][0], 4000 + person, if is_grouped { group } else { "" });
            format!("\"{name}\",{id},202500{person},u{person}x,A,{group},{}\n", last_cell(person))
        };
        let rows: String = (0..PEOPLE.len()).map(row).collect();
        format!("Student,ID,SIS User ID,SIS Login ID,Section,Group,{last_title}\n{rows}")
    }

    fn write(&self) -> Course {
        let course = Course::class();
        course.write("problems/p/problem.toml", "points = 80").write("submissions/.keep", "");
        for case in 1..=PEOPLE.len() {
            course.case("p", &case.to_string(), format!("{}\n", 10 * case), "yes\n");
        }
        for person in 0..PEOPLE.len() {
            let Some(name) = self.submission(person) else { continue };
            let path = match self.shape {
                Shape::Folders => format!("{name}/p.sh"),
                Shape::LooseFiles => format!("{name}.sh"),
                Shape::Sections => format!("{}/{name}/p.sh", ["monday", "friday"][person / 4]),
                Shape::Canvas => format!("{name}_{}_p.sh", 9000 + self.earned(person)),
            };
            let source = format!("read n; [ $n -le {} ] && echo yes; exit 0", self.earned(person));
            course.write(format!("submissions/{path}"), source);
        }
        course.write("export.csv", self.table("P (1)", |_| String::new()));
        let row = |person: usize| format!("\"{}\",u{person}x\n", PEOPLE[person][0]);
        let rows: String = (0..PEOPLE.len()).map(row).collect();
        course.write("short.csv", format!("name,login\n{rows}"));
        course
    }
}

/// Each person's score in the results, once it is checked that all the files there agree on it.
fn scores(course: &Course) -> Vec<Option<usize>> {
    let report = course.report();
    let gradebook: HashMap<_, _> =
        course.gradebook().into_iter().map(|row| (row[0].clone(), row[1].clone())).collect();
    let upload = course.read("results/upload.csv");
    let score = |(person, line): (usize, &str)| {
        let students = report["students"].as_array().unwrap();
        let is_theirs =
            |student: &&serde_json::Value| student["identity"]["names"][0] == PEOPLE[person][0];
        let [student] = students.iter().filter(is_theirs).collect::<Vec<_>>()[..] else {
            panic!("{students:#?}")
        };
        let mut results = report["results"].as_array().unwrap().iter();
        let score =
            results.find(|result| result["student"] == student["id"]).unwrap()["score"].as_u64();
        let cell = score.map(|score| score.to_string()).unwrap_or_default();
        assert_eq!(gradebook[student["id"].as_str().unwrap()], cell);
        assert_eq!(line.rsplit(',').next().unwrap(), cell, "{upload}");
        let feedback =
            course.read(format!("results/feedback/{}.txt", student["feedback"].as_str().unwrap()));
        assert_eq!(feedback.contains("not a zero"), score.is_none(), "{feedback}");
        score.map(|score| score as usize)
    };
    upload.lines().skip(1).enumerate().map(score).collect()
}

#[test]
#[ignore = "slow"]
fn everyone_gets_their_own_score_or_a_review_that_an_alias_settles() {
    let config = Config {
        cases: 80,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    };
    let (plain_classes, reviews) = (Cell::new(0), Cell::new(0));
    let check = |class: Class| {
        let (course, people) = (class.write(), || 0..PEOPLE.len());
        let earned: Vec<_> = people().map(|person| Some(class.earned(person))).collect();
        let tables = match class.has_short_roster {
            true => "--roster short.csv --gradebook export.csv",
            false => "--roster export.csv",
        };
        for shard in 1..=2 {
            course.grade(&format!("--problem p {tables} --shard {shard}/2 --out {shard}"));
        }
        let merge =
            ["merge", "1/report.json", "2/report.json", "--gradebook=export.csv", "--out=results"];
        let merged = Output::of(course.command().args(merge));
        let found = scores(&course);
        for person in people() {
            prop_assert!(found[person].is_none() || found[person] == earned[person], "{found:?}");
            let has_plain_work = class.is_plain(person) && class.earned(person) > 0;
            prop_assert!(!has_plain_work || found[person].is_some(), "{found:?} {}", merged.stdout);
        }
        prop_assert_eq!(merged.code, Some(if found.contains(&None) { 2 } else { 0 }));
        if people().all(|person| class.is_plain(person)) {
            plain_classes.set(plain_classes.get() + 1);
            prop_assert_eq!(found, earned);
            return Ok(());
        }
        reviews.set(reviews.get() + found.iter().filter(|score| score.is_none()).count());
        let alias = |person: usize| match (class.submission(person), class.shape) {
            (Some(name), Shape::Canvas) if !class.is_plain(person) => {
                name.split('_').next().unwrap().into()
            }
            (Some(name), _) if !class.is_plain(person) => name,
            _ => String::new(),
        };
        course.write("roster.csv", class.table("alias", alias));
        course.grade("--problem p --roster roster.csv --gradebook export.csv").exits(0);
        prop_assert_eq!(scores(&course), earned);
        Ok(())
    };
    TestRunner::new(config).run(&classes(), check).unwrap();
    println!("{} plain classes; {} reviews in the others", plain_classes.get(), reviews.get());
    assert!(plain_classes.get() >= 10 && reviews.get() >= 10);
}
