//! Folders as students hand them in.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::*;
use crate::language::Languages;

const COURSE: [&str; 4] = ["maze", "knight-tour", "stones", "ticket-queue"];
const C: &str = "int main(void) { return 0; }\n";
const RUST: &str = "fn main() {}\n";
const PACKAGE: &str = "[package]\nname = \"homework\"\n";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

fn describe(kind: &ProgramKind) -> String {
    let names = |files: &[SourceFile]| {
        files.iter().map(|file| file.name.to_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    match kind {
        ProgramKind::Sources { main, files, .. } => format!("{}: {}", main.display(), names(files)),
        ProgramKind::Cargo { files, bin } => {
            format!("--bin {}: {}", bin.as_ref().unwrap(), names(files))
        }
        ProgramKind::Executable(path) => format!("run {}", path.file_name().unwrap().display()),
        _ => unreachable!(),
    }
}

/// What names give for the first of `problems`, and what else there is to try.
fn matched(problems: &[&str], files: &[(&str, &str)]) -> (Match, Alternatives) {
    let folder = folder(files);
    let files = list_files(folder.path()).unwrap().files;
    let mut matches = match_programs(&files, problems, &COURSE, &Languages::builtin());
    (matches.programs.remove(0), matches.alternatives.remove(0))
}

fn names(candidates: &[Candidate]) -> String {
    crate::text::list(candidates.iter().map(|candidate| candidate.name.display()))
}

/// The first choice for the first of `problems`.
fn found(problems: &[&str], files: &[(&str, &str)]) -> String {
    match matched(problems, files) {
        (_, all) if all.named.len() > 1 => format!("either of {}", names(&all.named)),
        (Match::Found(program), _) => describe(&program.kind),
        (Match::Missing, all) if all.unused.is_empty() => "missing".into(),
        (Match::Missing, all) => format!("try {}", names(&all.unused)),
        (Match::Review(reason), _) => reason,
    }
}

/// The sets of files from which the first choice for `maze` is built, in turn.
fn sets(files: &[(&str, &str)]) -> Vec<String> {
    let (Match::Found(program), _) = matched(&COURSE, files) else { panic!("{files:?}") };
    [&program.kind].into_iter().chain(&program.fallbacks).map(describe).collect()
}

fn opened(path: &str, files: &[(&str, &str)]) -> String {
    let folder = folder(files);
    let program =
        Program::from_path(&folder.path().join(path), Some("maze"), &Languages::builtin());
    program.map_or_else(|error| error.to_string(), |program| describe(&program.kind))
}

#[test]
fn names_are_read_as_a_person_reads_them() {
    let tours = ["KnightTour.java", "knight_tour-2.py", "KNIGHTTOUR.C", "ada knight tour (1).c"];
    for name in tours.into_iter().chain(["knight.c", "knigt-tour.c", "knight-tour/src/main.rs"]) {
        assert_eq!(problem_for(Path::new(name), &COURSE), Some(1), "{name}");
    }
    for name in ["amazed.c", "main.c", "make.c", "maze_stones_tour/../x"] {
        assert_ne!(problem_for(Path::new(name), &COURSE), Some(0), "{name}");
    }
    let numbered = ["p1", "p2", "p12", "sum", "sum-pairs", "problem-a"];
    let of = |name| problem_for(Path::new(name), &numbered).map(|index| numbered[index]);
    assert_eq!([of("P01.c"), of("p12.c"), of("p3.c")], [Some("p1"), Some("p12"), None]);
    assert_eq!([of("my_sum_pairs.c"), of("problem_b.c")], [Some("sum-pairs"), None]);
}

#[test]
fn a_program_takes_what_it_uses_and_no_other_program() {
    let files = [
        ("maze.c", "#include \"lib/grid.h\"\nint step(void);\nint main() { return step(); }"),
        ("lib/grid.h", ""),
        ("lib/grid.c", "int cells;"),
        ("step.c", "int step(void) { return 0; }"),
        ("unused.c", "int unused(void) { return 0; }"),
        ("stones.c", "int step(void) { return 1; }\nint main() {}"),
    ];
    let expected = "maze.c: lib/grid.c lib/grid.h maze.c";
    assert_eq!([found(&COURSE, &files), opened("maze.c", &files)], [expected; 2]);
    let more = [" step.c unused.c", " step.c", " unused.c"].map(|more| format!("{expected}{more}"));
    assert_eq!(sets(&files)[1..], [&more[..], &["maze.c: lib/grid.h maze.c".into()]].concat());
    let source = "from lib import a\nimport os, b";
    let python = [("maze.py", source), ("lib/a.py", ""), ("b.py", ""), ("c.py", "")];
    assert_eq!(opened("maze.py", &python), "maze.py: b.py lib/a.py maze.py");
    let rust = [("maze.rs", "mod a;"), ("a.rs", "pub mod b;"), ("a/b.rs", ""), ("stones.rs", RUST)];
    assert_eq!(opened("maze.rs", &rust), "maze.rs: a/b.rs a.rs maze.rs");
    let node = [("maze.js", "const a = require('./a');"), ("a.js", ""), ("b.js", "")];
    assert_eq!(opened("maze.js", &node), "maze.js: a.js maze.js");
    let java = [
        ("Maze.java", "class Maze { Cell c; /* Stones */ void main() {} }"),
        ("Cell-1.java", "class Cell {}"),
        ("Stones.java", "class Stones { void main() {} }"),
    ];
    assert_eq!(opened("Maze.java", &java), "Maze.java: Cell-1.java Maze.java");
}

#[test]
fn a_source_cannot_draw_in_a_problems_files() {
    let source = "#include \"problems/maze/solutions/reference.c\"\n#include \"1.out\"\n#include \"../bob/x.c\"";
    let files = [
        ("ada/maze.c", source),
        ("ada/1.out", ""),
        ("ada/problems/maze/problem.toml", ""),
        ("ada/problems/maze/solutions/reference.c", C),
        ("bob/x.c", C),
    ];
    assert_eq!(opened("ada/maze.c", &files), "maze.c: maze.c");
}

#[test]
fn folders_and_cargo_projects_are_matched() {
    let main = "#include \"maze.h\"\nint main() {}";
    let parts =
        [("maze/main.c", main), ("maze/maze.h", ""), ("maze/maze.c", ""), ("maze/gen.c", C)];
    assert_eq!(found(&COURSE, &parts), "main.c: main.c maze.c maze.h");
    let flat = [("main.c", main), ("maze.h", ""), ("maze.c", "")];
    assert_eq!(found(&COURSE, &flat), "main.c: main.c maze.c maze.h");
    let mut cargo = vec![("Cargo.toml", PACKAGE), ("src/lib.rs", "")];
    cargo.extend([("src/bin/maze.rs", RUST), ("src/bin/stones.rs", RUST)]);
    let expected = "--bin maze: Cargo.toml src/bin/maze.rs src/lib.rs";
    assert_eq!(found(&COURSE, &cargo), expected);
    assert_eq!([opened("", &cargo), opened("src/bin/maze.rs", &cargo)], [expected; 2]);
    let single =
        [("maze/Cargo.toml", PACKAGE), ("maze/src/main.rs", RUST), ("maze/src/maze.rs", "")];
    assert_eq!(found(&COURSE, &single), "--bin homework: Cargo.toml src/main.rs src/maze.rs");
}

#[test]
fn the_only_program_answers_the_only_problem_unless_it_names_another() {
    assert_eq!(found(&["maze"], &[("hw3.c", C), ("maze", "\x7FELF")]), "hw3.c: hw3.c");
    let with_helper = [("stones.py", "import util"), ("util.py", "x = 1")];
    assert_eq!(found(&["maze"], &with_helper), "missing");
    assert_eq!(found(&["maze"], &[("stones.c", C)]), "missing");
    assert_eq!(found(&["maze"], &[("a.c", C), ("b.py", "")]), "either of a.c, b.py");
    assert_eq!(found(&COURSE, &[("q1.c", C)]), "try q1.c");
}

#[test]
fn an_unclear_submission_is_for_review_and_never_a_zero() {
    for name in ["maze.rb", "maze.c.txt", "maze.rar", "homework.7z", "Maze.class", "maze.txt"] {
        let reason = found(&COURSE, &[(name, C)]);
        assert!(reason.starts_with(&format!("{name} may be the program, but ")), "{reason}");
    }
    assert_eq!(found(&COURSE, &[("maze.c", C), ("maze.py", "")]), "either of maze.c, maze.py");
    assert_eq!(
        found(&COURSE, &[("maze.c", C), ("maze (1).c", "int main() {}")]),
        "either of maze (1).c, maze.c"
    );
    assert_eq!(found(&COURSE, &[("maze.c", C), ("maze (1).c", C)]), "maze (1).c: maze (1).c");
    assert_eq!(found(&COURSE, &[("maze.in", "1"), ("notes.txt", "")]), "missing");
    for name in ["q2.c", "mzae.c", "scratch.c"] {
        assert_eq!(found(&COURSE, &[("stones.c", C), (name, C)]), format!("try {name}"));
    }
    let beside = [("maze.c", C), ("maze", "\x7FELF"), ("old/maze.c", ""), ("maze_test.c", C)];
    assert_eq!(found(&COURSE, &beside), "maze.c: maze.c");
    assert_eq!(found(&COURSE, &[("maze", "#!/bin/sh\n")]), "run maze");
    assert_eq!(found(&COURSE, &[("maze.c", "int solve(void) { return 1; }")]), "maze.c: maze.c");
    assert!(opened("maze.rb", &[("maze.rb", "")]).contains("no language has the ending .rb"));
}

#[test]
fn clutter_and_links_that_lead_out_are_not_listed() {
    let built = "a/target/debug/x.rs";
    let clutter = ["a/__MACOSX/x.c", "a/._x.c", "a/.git/x", built, "a/x.c~", "decoy.c"];
    let course = ["a/problems/maze/problem.toml", "a/submissions/bob/x.c", "a/x.c"];
    let folder =
        folder(&[&clutter[..], &course].concat().iter().map(|&n| (n, "")).collect::<Vec<_>>());
    let root = folder.path().join("a");
    for (link, target) in [("out.c", "../decoy.c"), ("up", ".."), ("same.c", "x.c")] {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    let listing = list_files(&root).unwrap();
    let names: Vec<_> = listing.files.iter().map(|file| file.name.to_str().unwrap()).collect();
    assert_eq!(names, ["same.c", "x.c"]);
    let lost: Vec<_> = listing.lost.iter().map(|(name, _)| name.to_str().unwrap()).collect();
    assert_eq!(lost, ["out.c", "up"]);
}

#[test]
fn the_program_is_found_among_the_many_files_of_a_library() {
    let part = |n: usize| (format!("f{n}.c"), format!("int f{n}(void) {{ return f{}(); }}", n + 1));
    let parts: Vec<_> = (0..120).map(part).collect();
    let mut files: Vec<_> = parts.iter().map(|(name, text)| (&name[..], &text[..])).collect();
    files.push(("week3.c", "int main() { return f118(); }"));
    assert_eq!(found(&["maze"], &files), "week3.c: week3.c");
    let (Match::Found(program), _) = matched(&["maze"], &files) else { panic!() };
    assert_eq!(program.settled(Some(0)).files().len(), files.len());
    assert!(program.fallbacks.len() < 8);
}

#[test]
fn every_part_of_a_program_is_found_however_it_is_named_or_asked_for() {
    let go = ("maze.go", "package main\ntype P int\nfunc main() { print(Zero) }");
    let java = ("Maze.java", "class Maze { Node n; Bag b; void main() {} }");
    let calls_f = "int main() { f(); }";
    let programs: [&[(&str, &str)]; 15] = [
        &[("maze.c", "extern int zero;\nint main() {}"), ("g.c", "int zero = 0;")],
        &[("maze.c", calls_f), ("f.c", "int f() {}\n/*\nint main() {}\n*/")],
        &[("maze.c", calls_f), ("f.c", "int f() {}\n#ifdef T\nint main() {}\n#endif")],
        &[("maze/src/main.c", calls_f), ("maze/lib/f.c", "int f() {}")],
        &[("maze.cc", "int main() { m::f(); }"), ("f.cc", "namespace m {\nint f() {}\n}")],
        &[("maze.cc", "N operator+(N, N);\nint main() {}"), ("n.cc", "N operator+(N a, N b) {}")],
        &[go, ("s.go", "func (p P) String() string {}"), ("z.go", "const (\n Zero = 0\n)")],
        &[go, ("start.go", "func init() { P(1) }")],
        &[("maze.go", "import \"m/c\"\nfunc main() {}"), ("go.mod", "module m"), ("c/c.go", "")],
        &[java, ("Bag.java", "class Bag { class Node {} }"), ("Node.java", "class Node {}")],
        &[("maze.py", "from lib import (\n  a,\n)\ntry: import b"), ("lib/a.py", ""), ("b.py", "")],
        &[("maze.py", "import sys; sys.path.append('lib'); import a"), ("lib/a.py", "")],
        &[("maze.py", "open(Path(__file__).parent / 'table.txt')"), ("table.txt", "")],
        &[("maze.js", "require(`./a`); require('./b')"), ("a.js", ""), ("b.json", "")],
        &[("maze.rs", "mod a { pub mod b; }"), ("a/b.rs", "")],
    ];
    for files in programs {
        let sets = sets(files);
        let is_whole = |set: &String| set.split(' ').count() == 1 + files.len();
        assert!(sets.iter().take(2).any(is_whole), "{files:?}: {sets:?}");
    }
    let packaged = [
        ("app/Maze.java", "package app;\nimport util.*;\nclass Maze { Calc c; void main() {} }"),
        ("util/Calc.java", "package util;\nclass Calc {}"),
    ];
    assert_eq!(opened("app/Maze.java", &packaged), "app/Maze.java: app/Maze.java util/Calc.java");
}

#[test]
fn each_rule_gives_way_to_those_before_it() {
    let ranked = [
        ("maze.c", Rule::Name),
        ("maze/main.c", Rule::Folder),
        ("Maze/walk.c", Rule::Folder),
        ("ada_maze.c", Rule::SimilarName),
        ("mazes.c", Rule::SimilarName),
        ("main.c", Rule::MainFile),
        ("hw3.c", Rule::OnlyProgram),
        ("old/maze.c", Rule::Name),
        ("maze.out", Rule::Executable),
    ];
    for first in 0..ranked.len() {
        let content = |name: &str| if name.ends_with(".c") { C } else { "\x7FELF" };
        let files: Vec<_> =
            ranked[first..].iter().map(|(name, _)| (*name, content(name))).collect();
        let (_, all) = matched(&["maze"], &files);
        assert_eq!((&*names(&all.named), all.rule), (ranked[first].0, Some(ranked[first].1)));
        assert_eq!(all.unused.len(), files.len().saturating_sub(2), "{files:?}");
    }
    let (_, all) = matched(&["prime-test"], &[("prime_test.c", C), ("scratch.c", C)]);
    assert_eq!(names(&all.named), "prime_test.c");
}

#[test]
fn only_so_many_programs_are_tried_and_the_rest_are_counted() {
    let files: Vec<_> =
        (0..30).map(|n| format!("a{n}.c")).chain(["maze.c".into(), "z/maze2.c".into()]).collect();
    let (_, all) = matched(&COURSE, &files.iter().map(|name| (&**name, C)).collect::<Vec<_>>());
    assert_eq!((all.unused.len(), &*names(&all.unused[..1])), (24, "z/maze2.c"));
    assert!(all.untried[0].reason.ends_with("holds 7 more programs"), "{:?}", all.untried);
}

#[test]
fn a_file_that_was_typed_gets_only_the_data_that_it_names() {
    let source = "open('words.txt'); open('.env'); open('submissions/bo/x.txt'); open('1.out')";
    let others = ["words.txt", "diary.txt", ".env", "submissions/bo/x.txt", "1.out", "judge.toml"];
    let folder = folder(&[&[("maze.py", source)], &others.map(|name| (name, ""))[..]].concat());
    let (_, all) =
        open_path(&folder.path().join("maze.py"), "maze", &[], &Languages::builtin(), &|_| {
            unreachable!("it is a file")
        })
        .unwrap();
    let readings = all.named[0].readings.iter().map(|reading| describe(&reading.program.kind));
    let readings: std::collections::BTreeSet<_> = readings.collect();
    assert_eq!(Vec::from_iter(readings), ["maze.py: maze.py", "maze.py: maze.py words.txt"]);
}

#[test]
fn a_whole_program_takes_in_nothing_and_keeps_its_place() {
    let with_operator = "struct N { bool operator<(N) {} };\nint main() {}";
    let programs: [&[(&str, &str)]; 4] = [
        &[("maze.cc", with_operator), ("g.cc", "bool operator<(G, G) {}")],
        &[("src/maze.c", "int main() { scanf(); }"), ("tests/mock.c", "int scanf() {}")],
        &[("maze.py", ""), ("check.py", "if __name__ == '__main__': run(__file__ / 'maze.py')")],
        &[("maze.py", "print(__file__)  # see 'notes.txt'"), ("notes.txt", "")],
    ];
    for files in programs {
        let name = files[0].0.trim_start_matches("src/");
        assert_eq!(found(&COURSE, files), format!("{name}: {name}"), "{files:?}");
    }
}
