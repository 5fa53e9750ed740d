//! `judge export student`

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::Value;

use crate::support::{Course, Output, SUM_C, command, have, repository};

/// In the hidden case of [`Course::sum`], and in every other secret of these tests.
const SECRET: &str = "77777";

const CHECKER: &str = "import sys\nimport close\n\
    sys.exit(42 if close.same(sys.stdin.read(), open(sys.argv[2]).read()) else 43)\n";
const CLOSE: &str = "def same(a: str, b: str) -> bool:\n    return a.split() == b.split()\n";

/// With `--action`, since packing the judge's sources is most of the work in a debug build.
pub fn export(course: &Course, flags: &[&str]) -> Output {
    let usual = ["export", "student", "--out=out", "--action=course/judge@v1"];
    course.judge(&[&usual, flags].concat())
}

pub fn files(folder: &Path) -> BTreeMap<String, String> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        assert!(entry.file_type().is_file(), "{entry:?}");
        let name = entry.path().strip_prefix(folder).unwrap().display().to_string();
        (name, String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned())
    };
    entries.filter(|entry| !entry.file_type().is_dir()).map(read).collect()
}

/// The names of the files of `sum` that went out, none of which holds a secret.
fn handed_out(course: &Course) -> Vec<String> {
    for (name, content) in files(&course.path("out")) {
        assert!(!content.contains(SECRET), "{name}:\n{content}");
    }
    files(&course.path("out/problems/sum")).into_keys().collect()
}

fn run(course: &Course, flags: &[&str]) -> Output {
    Output::of(command(&course.path("out")).arg("run").args(flags))
}

/// The score, the maximum and the unassessed points of a right program in the handout.
fn points(course: &Course) -> [f64; 3] {
    course.write("out/sum.c", SUM_C);
    let result = run(course, &["--format=json"]).exits(0).result();
    ["score", "max_score", "unassessed"].map(|key| result[key].as_f64().unwrap())
}

fn link(course: &Course, name: &str, target: &str) {
    let path = course.path("problems/sum").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, path).unwrap();
}

#[test]
fn only_what_is_listed_goes_out() {
    let course = Course::sum(
        "# 77777\n[check] # 77777\nprogram = 'checker.py'\n[solutions]\n'77777.c' = 'WA'\n",
    );
    course.write("judge.toml", "title = 'A | B' # 77777\n");
    for (name, content) in [
        ("checker.py", CHECKER),
        ("close.py", CLOSE),
        ("generator.py", "print(1, 2)\n"),
        ("statement.md", "Add. <!-- 77777 -->\n\n![](pictures/a.png) [Notes](notes.md)\n"),
        ("pictures/a.png", "a picture"),
        ("include/c/help.h", "#define HELP 1\n"),
        ("cases/basic/1.args", "'a b' # 77777\n"),
    ] {
        course.write(format!("problems/sum/{name}"), content);
    }
    let strays = "solutions/reference.c solutions/77777.c notes.md solver.py checker.py~ .env \
        pictures/b.png include/notes.txt include/c/.old include/c/.vscode/mine.c \
        cases/basic/notes.txt cases/secret/1.args";
    for name in strays.split_whitespace() {
        course.write(format!("problems/sum/{name}"), SECRET);
    }
    course.write("submissions/ada/sum.c", SECRET);
    link(&course, "include/c/answer.h", "../../cases/secret/1.out");

    export(&course, &[]).exits(0).says("uses: problems/sum/close.py").says("out: notes.md");
    let expected = "cases/basic/1.args cases/basic/1.in cases/basic/1.out cases/sample/1.in \
        cases/sample/1.out checker.py close.py generator.py include/c/help.h pictures/a.png \
        problem.toml statement.md";
    assert_eq!(handed_out(&course), expected.split_whitespace().collect::<Vec<_>>());
    assert!(course.read("out/README.md").starts_with("# A \\| B\n"));
    if have("python3") {
        assert_eq!(points(&course), [50.0, 50.0, 50.0]);
        run(&course, &[]).says("50 points are unassessed");
    }
}

#[test]
fn a_link_to_a_hidden_case_is_withheld_and_a_link_from_one_changes_nothing() {
    let course = Course::sum("");
    course.write("problems/other/problem.toml", "").case("other", "secret/1", SECRET, SECRET);
    for ending in ["in", "out"] {
        link(&course, &format!("cases/basic/2.{ending}"), &format!("../secret/1.{ending}"));
        link(&course, &format!("cases/secret/2.{ending}"), &format!("../basic/1.{ending}"));
    }
    link(&course, "cases/more", "../../other/cases/secret");
    export(&course, &["--problem=sum"])
        .exits(0)
        .says("the case basic/2 of sum is withheld")
        .says("the case more/1 of sum is withheld")
        .says("a hidden one has its input");
    assert_eq!(handed_out(&course).len(), 5);
    assert_eq!(points(&course), [20.0, 20.0, 80.0]);
}

#[test]
fn a_program_that_draws_on_a_solution_stays_behind() {
    let course = Course::sum("");
    course.write("problems/sum/solutions/reference.py", "print(77777)\n");
    course.write("problems/sum/generator.py", "from solutions import reference\n");
    course.write("problems/sum/validator.py", "import solver\n");
    course.write("problems/sum/solver.py", "print(77777)\n");
    link(&course, "starter.py", "solutions/reference.py");
    course.write("problems/sum/statement.md", "![](a.png) ![](cases/secret/1.out)");
    link(&course, "a.png", "cases/secret/1.out");
    export(&course, &[])
        .exits(0)
        .says("generator.py is left out")
        .says("solver.py is a copy of problems/sum/solutions/reference.py")
        .says("starter.py is a link to");
    assert_eq!(handed_out(&course).len(), 6);

    fs::remove_dir_all(course.path("out")).unwrap();
    course.write("problems/sum/problem.toml", "check.program = 'generator.py'");
    export(&course, &[]).exits(2).says("the checker of sum holds a secret");
    assert!(!course.path("out").exists());
}

#[test]
fn a_checker_that_problems_share_keeps_its_place() {
    let course = Course::sum("check.program = '../../common/check.py'");
    course.write("common/check.py", CHECKER).write("common/close.py", CLOSE);
    course.write("common/answers.py", SECRET);
    export(&course, &["--language=c"]).exits(0);
    handed_out(&course);
    if have("python3") {
        assert_eq!(points(&course), [50.0, 50.0, 50.0]);
    }
}

#[test]
fn points_that_visible_cases_cannot_settle_are_withheld() {
    let groups = |basic: &str, secret: &str| {
        format!(
            "group = [{{ name = 'basic', points = 30, {basic} }}, \
             {{ name = 'secret', points = 70, {secret} }}]"
        )
    };
    let whole = [
        (groups("hidden = false", "requires = ['basic']"), [30.0, 30.0, 70.0]),
        (groups("requires = ['secret']", "hidden = true"), [0.0, 0.0, 100.0]),
        (groups("hidden = false", "hidden = false"), [100.0, 100.0, 0.0]),
        (groups("hidden = true", "hidden = false"), [70.0, 70.0, 30.0]),
        ("points = 7".to_owned(), [3.5, 3.5, 3.5]),
    ];
    let in_part = [
        (groups("scoring = 'each'", "hidden = true"), [15.0, 15.0, 85.0]),
        (groups("scoring = 'all'", "hidden = true"), [0.0, 0.0, 100.0]),
        (groups("scoring = 'each'", "hidden = false, requires = ['basic']"), [15.0, 15.0, 85.0]),
        (String::new(), [33.33, 33.33, 66.67]),
    ];
    for (partly_hidden, rows) in [(false, &whole[..]), (true, &in_part[..])] {
        for (spec, expected) in rows {
            let course = Course::sum(spec);
            if partly_hidden {
                course.case("sum", "basic/secret/1", "77777 0\n", "77777\n");
            }
            let said = export(&course, &["--language=c", "--format=json"]).exits(0).json();
            assert_eq!(said["problems"][0]["unassessed"].as_f64(), Some(expected[2]), "{spec}");
            assert_eq!(points(&course), *expected, "{spec}");
        }
    }
}

#[test]
fn samples_earn_nothing_and_a_problem_may_have_no_visible_case() {
    for gone in [&["basic"][..], &["basic", "sample"]] {
        let course = Course::sum("");
        for folder in gone {
            fs::remove_dir_all(course.path("problems/sum/cases").join(folder)).unwrap();
        }
        export(&course, &["--language=c"]).exits(0);
        assert_eq!(points(&course), [0.0, 0.0, 100.0]);
        run(&course, &[]).says("100 points are unassessed");
    }
}

#[test]
fn the_reference_goes_out_only_when_asked_and_alone() {
    let course = Course::sum("[solutions]\n'model.c' = 'AC'\n'wrong.c' = 'WA'\n");
    course.write("problems/sum/solutions/model.c", SUM_C);
    course.write("problems/sum/solutions/wrong.c", "int main(void) { return 77777; }");
    export(&course, &["--with-reference"]).exits(0);
    assert!(handed_out(&course).contains(&"solutions/reference.c".to_owned()));
    run(&course, &["--reference"]).exits(0);
    run(&course, &[]).exits(1).says("sum.c");
}

#[test]
#[ignore = "slow"]
fn the_starter_of_every_language_builds_and_runs() {
    let tools = ["cc", "c++", "rustc", "python3", "javac", "go", "node"];
    let languages = ["c", "cpp", "rust", "python", "java", "go", "javascript"];
    let course = Course::empty();
    for (_, language) in tools.iter().zip(languages).filter(|(tool, _)| have(tool)) {
        let id = format!("in-{language}-only");
        course.write(format!("problems/{id}/problem.toml"), format!("languages = ['{language}']"));
        course.case(&id, "1", "1 2\n", "");
    }
    export(&course, &["--language=go"]).exits(0).says("does not allow go");
    run(&course, &["--time-factor=10"]).exits(0);
    export(&course, &["--language=cobol"]).exits(2).says("unknown language `cobol`");
}

#[test]
fn a_problem_with_a_driver_needs_a_starter_of_its_own() {
    let course = Course::sum("languages = ['c']");
    course.write("problems/sum/include/c/driver.c", "int f(void);\nint main(void) { return f(); }");
    export(&course, &[]).exits(0).says("write problems/sum/starter.c");
    assert!(!course.path("out/sum.c").exists());
    fs::remove_dir_all(course.path("out")).unwrap();
    course.write("problems/sum/starter.c", "int f(void) { return 0; }\n");
    export(&course, &[]).exits(0);
    assert_eq!(run(&course, &["--format=json"]).result()["verdict"], "WA");
}

#[test]
fn a_starter_that_marks_a_solution_in_itself_is_warned_of() {
    let course = Course::sum("");
    course.write("problems/sum/starter.py", "### BEGIN SOLUTION\nprint(3)\n### END SOLUTION\n");
    export(&course, &[]).exits(0).says("starter.py goes out whole");
}

#[test]
fn a_folder_with_anything_in_it_is_left_alone() {
    let course = Course::sum("");
    course.write("out/.git/config", "kept");
    export(&course, &[]).exits(2).says("out is not empty");
    assert_eq!(files(&course.path("out")).len(), 1);
    course.judge(&["export", "student", "--out=a", "--action=a/b@c\n- run: x"]).exits(2);
}

#[test]
fn the_sample_course_is_exported_with_every_visible_case_and_no_other() {
    let scratch = Course::empty();
    let problems = format!("--problems={}", repository().join("problems").display());
    export(&scratch, &[&problems]).exits(0);
    let listed = |folder: &Path| {
        let output = Output::of(command(folder).args(["list", "--format=json"]));
        output.exits(0).json()["problems"].as_array().unwrap().clone()
    };
    let number = |problem: &Value, key: &str| problem[key].as_f64().unwrap();
    let (whole, part) = (listed(repository()), listed(&scratch.path("out")));
    assert_eq!(whole.len(), part.len());
    for (whole, part) in whole.iter().zip(&part) {
        assert_eq!(number(part, "cases"), number(whole, "cases") - number(whole, "hidden_cases"));
        assert_eq!(number(part, "max_score") + number(part, "unassessed"), 100.0);
    }
    let is_secret = |name: &String| name.contains("secret") || name.contains("solutions");
    assert_eq!(files(&scratch.path("out")).into_keys().find(is_secret), None);
}

#[test]
fn a_handout_lists_its_files_and_names_those_that_look_secret() {
    let course = Course::sum("");
    let ordinary = export(&course, &["--format=json"]).exits(0).json();
    assert_eq!(ordinary["warnings"], serde_json::json!([]));
    let listed = ordinary["handed_out"].as_array().unwrap().iter().flat_map(Value::as_str);
    let written = files(&course.path("out"));
    assert_eq!(BTreeSet::from_iter(listed), written.keys().map(String::as_str).collect());

    let again = || {
        fs::remove_dir_all(course.path("out")).unwrap();
        export(&course, &[]).exits(0)
    };
    course.case("sum", "HiddenTests/big/1", "5 5\n", "10\n").case(
        "sum",
        "basic/private2",
        "6 6\n",
        "12\n",
    );
    let output = again().says("looks secret: read the warning").never_says("no hidden case");
    output.says("sum/cases/HiddenTests/,").says("sum/cases/basic/private2.in").says("2 cases");
    let groups = ["HiddenTests", "basic"]
        .map(|name| format!("[[group]]\nname = '{name}'\npoints = 1\nhidden = false\n"));
    course.write(
        "problems/sum/problem.toml",
        groups.concat() + "[[group]]\nname = 'secret'\npoints = 1\n",
    );
    again().never_says("looks secret");
}

#[test]
fn a_solution_is_noticed_whatever_its_white_space_or_its_folder() {
    let course = Course::sum("");
    course.write("problems/sum/solutions/reference.py", "if 1:\n    print(77777)\n");
    course.write("problems/sum/starter.py", "\u{FEFF}if 1:\r\n\tprint( 77777 )");
    for name in ["python/solution.py", "python/answers.txt", "c/solution.h"] {
        course.write(format!("problems/sum/include/{name}"), name);
    }
    let output = export(&course, &[]).exits(0).says("starter.py is a copy of");
    let output = output.says("include/python/solution.py").says("include/python/answers.txt");
    output.never_says("include/c/solution.h").never_says("no solution");
    assert!(!course.path("out/sum.py").exists());
}

#[test]
fn a_helper_that_solutions_share_with_include_goes_out() {
    for reference in ["reference/main.py", "reference.py"] {
        let course = Course::sum("");
        let main = Path::new("problems/sum/solutions").join(reference);
        let source = "import close\nif __name__ == '__main__':\n    print(77777)\n";
        course.write(&main, source).write(main.with_file_name("close.py"), CLOSE);
        course.write("problems/sum/include/python/close.py", CLOSE);
        export(&course, &[]).exits(0).says("include/python/close.py goes out");
        assert!(handed_out(&course).contains(&"include/python/close.py".to_owned()));

        fs::remove_dir_all(course.path("out")).unwrap();
        let copy = Path::new("problems/sum/include/python").join(main.file_name().unwrap());
        course.write(copy, source);
        export(&course, &[]).exits(2).says("holds a secret").says("delete its copy in solutions/");
    }
}

#[test]
fn a_solution_in_include_is_not_taken_for_a_helper() {
    let solver = "def add(a, b):\n    return 77777\n";
    let entry = |module: &str| format!("import {module}\nif __name__ == '__main__':\n    pass\n");
    for (spec, name, own, driver) in [
        ("", "solution", ("reference/main.py", entry("solution")), false),
        ("", "adder", ("reference/main.py", entry("adder")), true),
        ("", "adder", ("reference.py", "print(1)".into()), false),
        ("solutions.'adder.py' = 'AC'", "adder", ("reference.py", entry("adder")), false),
    ] {
        let course = Course::sum(spec);
        let main = Path::new("problems/sum/solutions").join(own.0);
        course.write(&main, own.1).write(main.with_file_name(format!("{name}.py")), solver);
        course.write(format!("problems/sum/include/python/{name}.py"), solver);
        if driver {
            course.write("problems/sum/include/python/driver.py", entry("sys, adder"));
        }
        export(&course, &[]).exits(2).says("holds a secret");
    }
}

#[test]
fn a_starter_may_be_a_solution_that_is_declared_wrong() {
    let stub = "print(0)\n";
    for (verdict, reference, goes_out) in
        [("WA", "print(77777)", true), ("TLE", "print(77777)", false), ("WA", stub, false)]
    {
        for linked in ["neither", "starter.py", "solutions/stub.py"] {
            let course = Course::sum(&format!("solutions.'stub.py' = '{verdict}'"));
            course.write("problems/sum/solutions/reference.py", reference);
            for (name, other) in
                [("starter.py", "solutions/stub.py"), ("solutions/stub.py", "../starter.py")]
            {
                match name == linked {
                    true => link(&course, name, other),
                    false => _ = course.write(format!("problems/sum/{name}"), stub),
                }
            }
            export(&course, &[]).exits(0);
            handed_out(&course);
            let starter = fs::read_to_string(course.path("out/sum.py")).ok();
            assert_eq!(starter.as_deref(), goes_out.then_some(stub), "{verdict} {linked}");
        }
    }
}

#[test]
fn a_visible_case_gives_away_only_a_hidden_one_that_asks_the_same() {
    for (problem, input, answer, warns) in [
        ("product", "1 2\n", "2\n", false),
        ("product", "1 2\n", "3\n", true),
        ("sum", "1 2\n", "03\n", true),
        ("sum", "5 5\n", "1 2\n", false),
    ] {
        let course = Course::sum("");
        course.write("problems/product/problem.toml", "").case("product", "secret/1", "9", "9");
        course.case(problem, "secret/2", input, answer);
        let warnings = export(&course, &["--format=json"]).exits(0).json()["warnings"].to_string();
        assert_eq!(warnings.contains("a hidden one has its input"), warns, "{problem} {answer}");
    }
}

#[test]
fn a_header_goes_out_only_if_it_declares_or_helps() {
    let (answer, main) = ("template<class T> T f(T) { return 77777; }", "int main() {}");
    let declarations = "#if !defined(SUM)\n#define SUM (1)\n// f(a) { b }\n\
                        struct A { int f() const; };\nenum B { C = 1 };\nint f(int);\n#endif";
    for (name, header, rest, goes_out) in [
        ("sum.h", answer, "", false),
        ("sum.h", answer, main, false),
        ("Sum.tpp", answer, main, false),
        ("adder.hpp", answer, "", false),
        ("sum.h", "#define F(a) 77777", main, false),
        ("sum.h", "const int answers[] = {77777};", main, false),
        ("sum.h", declarations, main, true),
        ("fast.h", "inline int one() { return 1; }", main, true),
    ] {
        let course = Course::sum("");
        course
            .write("problems/sum/solutions/reference.cpp", format!("#include \"{name}\"\n{rest}"));
        course.write(format!("problems/sum/solutions/{name}"), header);
        course.write(format!("problems/sum/include/cpp/{name}"), header);
        export(&course, &[]).exits(if goes_out { 0 } else { 2 });
        let exported = course.path("out/problems/sum/include/cpp").join(name);
        assert_eq!(exported.exists(), goes_out, "{name}: {header}");
    }
}

#[test]
fn a_file_that_is_named_after_the_problem_in_any_style_is_no_helper() {
    let main = "class Main { public static void main(String[] a) { NAME.f(); } }";
    for (name, copied, code) in [
        ("LinkedList", "LinkedList", 2),
        ("MyLinkedList", "MyLinkedList", 2),
        ("LinkedListUtils", "Main", 2),
        ("Node", "Node", 0),
    ] {
        let course = Course::empty();
        course.write("problems/linked-list/problem.toml", "");
        course.case("linked-list", "sample/1", "1\n", "1\n");
        let solution = |class| format!("problems/linked-list/solutions/reference/{class}.java");
        course.write(solution("Main"), main.replace("NAME", name));
        course.write(solution(name), format!("class {name} {{ static void f() {{}} }}"));
        let copy = format!("problems/linked-list/include/java/{copied}.java");
        export(course.write(copy, course.read(solution(copied))), &[]).exits(code);
        assert_eq!(course.path("out").exists(), code == 0, "{name}");
    }
}

/// Exports the problem `id`. A name that starts with `+` is in `solutions/`, with a copy in `folder`.
fn export_shared(id: &str, spec: &str, folder: &str, files: &[(&str, &str)]) -> (Course, Output) {
    let course = Course::empty();
    course.write(format!("problems/{id}/problem.toml"), spec).case(id, "sample/1", "1\n", "1\n");
    for (name, text) in files {
        if let Some(name) = name.strip_prefix('+') {
            course.write(format!("problems/{id}/solutions/{name}"), text);
            let copy = name.rsplit('/').next().unwrap();
            course.write(format!("problems/{id}/{folder}/{copy}"), text);
        } else {
            course.write(format!("problems/{id}/{name}"), text);
        }
    }
    let output = export(&course, &[]);
    (course, output)
}

#[test]
fn an_honest_helper_or_driver_goes_out_with_a_warning() {
    let node = "struct Node { int value; Node(int x) : value(x) {} };";
    let answer = "int f(Node *) { return 77777; }";
    let including = |header| format!("#include \"{header}\"\n{answer}");
    let (list, second) = (including("list.h"), including("node.h"));
    let driver = ("include/cpp/driver.cpp", "int main() {}");
    let (reference, cpp) = ("solutions/reference.cpp", "include/cpp");
    let checker = ("checker.cpp", "#include \"io.h\"\nint main() { return 42; }");
    let reader = (reference, "#include \"io.h\"\nint main() { return 77777; }");
    let tester = "class StackTester { public static void main(String[] a) { Solution.f(); } }";
    let solution = (
        "solutions/reference/Solution.java",
        "class Solution { static int f() { return 77777; } }",
    );
    for (id, spec, folder, files) in [
        ("reverse-list", "", cpp, &[("+list.h", node), driver, (reference, &list)][..]),
        ("list", "", cpp, &[("+list.h", node), driver, (reference, &list)]),
        ("twice", "", cpp, &[("+node.h", node), driver, (reference, answer)]),
        (
            "twice",
            "solutions.slow = 'AC'",
            cpp,
            &[
                ("+slow/node.h", node),
                driver,
                (reference, &second),
                ("solutions/slow/a.cpp", &second),
            ],
        ),
        ("graph", "check.program = 'checker.cpp'", ".", &[("+io.h", node), checker, reader]),
        ("stack", "", "include/java", &[("+reference/StackTester.java", tester), solution]),
    ] {
        let (course, output) = export_shared(id, spec, folder, files);
        output
            .exits(0)
            .says("a solution has it too")
            .says("shares files")
            .never_says("no solution");
        assert!(self::files(&course.path("out")).values().all(|it| !it.contains(SECRET)));
    }

    let course = Course::sum("");
    course.write("problems/sum/include/cpp/list.h", node);
    course.write("problems/sum/solutions/reference.cpp", list);
    link(&course, "solutions/list.h", "../include/cpp/list.h");
    export(&course, &[]).exits(0).says("list.h goes out").never_says("no solution");

    let (_, output) = export_shared("a", "", cpp, &[("+a.h", "int f();"), (reference, answer)]);
    output.exits(0).never_says("has it too").never_says("no solution");
}

#[test]
fn a_solution_that_keeps_no_function_to_itself_has_its_answer_in_what_it_shares() {
    let java = [
        ("+reference/Chain.java", "class Chain { static int f() { return 77777; } }"),
        ("solutions/reference/LinkedList.java", "interface LinkedList { int size(); }"),
        ("include/java/Main.java", "class Main { public static void main(String[] a) {} }"),
    ];
    let cpp = [
        ("+Container.h", "template<class T> T f(T) { return 77777; }"),
        ("solutions/reference.cpp", "#include \"Container.h\"\nint main() { if (f(1)) { f(2); } }"),
        ("include/cpp/driver.cpp", "int main() {}"),
        ("solutions/wrong.cpp", "int f(int) { return 0; }"),
    ];
    for (folder, files) in
        [("include/java", &java[..]), ("include/cpp", &cpp[..3]), ("include/cpp", &cpp)]
    {
        let (course, output) = export_shared("linked-list", "", folder, files);
        output.exits(2).says("holds a secret");
        assert!(!course.path("out").exists());
    }
}
