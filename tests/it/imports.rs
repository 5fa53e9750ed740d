//! `judge new --from`: an imported test passes and fails the programs that it did, for the same points.

use serde_json::{Value, json};

use crate::support::{Course, have};

impl Course {
    /// Imports `from` as the problem `p`, and returns what `new` says of it.
    fn import(&self, from: &str) -> Value {
        self.judge(&["new", "p", "--format=json", "--from", from]).exits(0).json()
    }

    /// The score of a submission of these files, and the names of the cases that it fails.
    fn marks(&self, problem: &str, files: &[(&str, &str)]) -> (f64, Vec<String>) {
        let _ = std::fs::remove_dir_all(self.path("work"));
        for (name, text) in files {
            self.write(format!("work/{name}"), text);
        }
        let result = self.judge(&["run", "--format=json", problem, "work"]).result();
        let cases = result["cases"].as_array().unwrap().iter();
        let failed = cases.filter(|case| case["verdict"] != "AC" && case["verdict"] != "SKIP");
        let name = |case: &Value| case["name"].as_str().unwrap().rsplit('/').next().unwrap().into();
        (
            result["score"].as_f64().unwrap_or_else(|| panic!("{result:#}")),
            failed.map(name).collect(),
        )
    }

    fn hands_out(&self, text: &str) -> bool {
        let files = walkdir::WalkDir::new(self.path("out/problems")).into_iter().flatten();
        files.filter_map(|it| std::fs::read_to_string(it.path()).ok()).any(|it| it.contains(text))
    }

    fn printing(&self, text: &str) -> (f64, Vec<String>) {
        self.marks("p", &[("main.py", &format!("print({text:?}, end='')"))])
    }
}

fn failing(score: f64, cases: &[&str]) -> (f64, Vec<String>) {
    (score, cases.iter().map(ToString::to_string).collect())
}

fn classroom(tests: Value) -> Course {
    let course = Course::empty();
    course.write("repo/.github/classroom/autograding.json", json!({ "tests": tests }).to_string());
    course
}

#[test]
fn classroom_compares_as_it_did() {
    let test = |name: &str, output: &str, points: u32| json!({ "name": name, "run": "python main.py", "output": output, "comparison": name, "points": points });
    let course = classroom(json!([
        test("exact", " a 1\r\nb\r\n", 1),
        test("included", "1\r\nb ", 2),
        test("regex", r"^a \d\s+b$", 4),
    ]));
    assert_eq!(course.import("repo")["warnings"], json!([]));
    assert_eq!(course.printing("\n a 1\r\nb \n\n"), failing(7.0, &[]));
    assert_eq!(course.printing("a 1 \nb\n"), failing(4.0, &["exact", "included"]));
    assert_eq!(course.printing("x\na 1\nb\n"), failing(2.0, &["exact", "regex"]));
    assert_eq!(course.marks("p", &[("main.py", "print('a 1\\nb'); exit(1)")]).0, 0.0);
    assert!(course.read("problems/p/problem.toml").contains("run = \"python3 main.py\""));
}

#[test]
fn a_test_finds_what_earlier_tests_built_and_wrote() {
    if !have("cc") {
        return;
    }
    let course = classroom(json!([
        { "name": "builds", "run": "cc a.c -o p", "points": 1 },
        { "name": "a", "run": "./p", "output": "A", "points": 2 },
        { "name": "b", "setup": "cc b.c -o p", "run": "./p > b.txt", "points": 4 },
        { "name": "b again", "run": "./p", "output": "B", "points": 8 },
        { "name": "file", "run": "cat b.txt", "output": "B", "points": 16 },
    ]));
    course.import("repo");
    let source = |text| format!("#include <stdio.h>\nint main(void) {{ puts(\"{text}\"); }}");
    assert_eq!(
        course.marks("p", &[("a.c", &source("A")), ("b.c", &source("B"))]),
        failing(31.0, &[])
    );
    let broken = course.marks("p", &[("a.c", "no C"), ("b.c", &source("B"))]);
    assert_eq!(broken, failing(28.0, &["builds", "a"]));
}

#[test]
fn what_cannot_run_here_is_named_and_costs_nobody_points() {
    let course = classroom(json!([
        { "name": "runs", "setup": "sudo -H pip3 install pytest", "run": "python3 tests/try.py", "points": 1 },
        { "name": "history", "run": "git log | grep done", "points": 2 },
        { "name": "twice", "run": "python3 lab.py", "output": r"(a)\1", "comparison": "regex", "points": 4 },
    ]));
    course.write("repo/tests/try.py", "exec(open('lab.py').read()); assert done");
    course.write("repo/lab.py", "done = False");
    let created = course.import("repo/.github/classroom/autograding.json");
    let warnings = created["warnings"].to_string();
    assert!(warnings.contains("`history`") && warnings.contains("`twice`"), "{warnings}");
    assert!(course.read("problems/p/problem.toml").contains("python = [\"pytest\"]"));
    assert!(course.path("problems/p/original/lab.py").exists() && created["reference"].is_null());
    assert_eq!(course.marks("p", &[("lab.py", "done = False"), ("tests/try.py", "")]).0, 0.0);
    course.write("ada/lab.py", "done = True");
    let result = course.judge(&["run", "--format=json", "p", "ada"]).result();
    assert_eq!([&result["score"], &result["unassessed"]], [1, 6]);
}

#[test]
fn a_workflow_brings_the_steps_that_its_reporter_counts() {
    let course = Course::empty();
    let workflow = "on: push\njobs:\n  grade:\n    steps:\n    - uses: actions/checkout@v4
    - id: io
      uses: classroom-resources/autograding-io-grader@v1
      with: { test-name: echo, command: python3 lab.py, input: 007, expected-output: \"'007'\", comparison-method: exact, max-score: 3 }
    - id: unit
      uses: classroom-resources/autograding-python-grader@v1
      with: { max-score: 4 }
    - id: spare
      uses: classroom-resources/autograding-command-grader@v1
      with: { test-name: spare, command: 'false', max-score: 9 }
    - uses: classroom-resources/autograding-grading-reporter@v1
      with: { runners: 'io, unit' }\n";
    let lab = "one, two = 1, 2\nif __name__ == '__main__': print(repr(open(0).read()))";
    course.write("repo/.github/workflows/classroom.yml", workflow).write("repo/lab.py", lab);
    let tests =
        "import lab\ndef test_one(): assert lab.one == 1\ndef test_two(): assert lab.two == 2";
    let created = course.write("repo/lab_test.py", tests).import("repo");
    assert_eq!(created["reference"], "solutions/reference", "{created}");
    assert!(created["warnings"][0].as_str().unwrap().contains("`spare` is left out"));
    assert_eq!(
        course.marks("p", &[("lab.py", &lab.replace("1, 2", "1, 3"))]),
        failing(5.0, &["test_two"])
    );
}

#[test]
fn classroom_50_keeps_its_fixtures_and_its_secrets() {
    let course = Course::empty();
    let tests = json!([
        { "name": "io", "type": "io", "run": "python3 main.py", "input-file": "in.txt", "expected": "^ADA$", "comparison": "regex", "points": 1, "failure-details": "none" },
        { "name": "code", "type": "run", "run": "python3 main.py", "exit-code": 3, "points": 2 },
        { "name": "bundle", "type": "run", "run": "sh \"$CLASSROOM50_BUNDLE_DIR/try.sh\"", "points": 4 },
        { "name": "outside", "type": "io", "run": "cat", "input-file": "../../assignments.json", "expected": "a", "comparison": "included" },
    ]);
    let all = json!({ "assignments": [{ "slug": "Hello", "tests": tests }, { "slug": "essay" }] });
    course
        .write("cs/assignments.json", all.to_string())
        .write("cs/autograders/Hello/in.txt", "ada");
    let created = course.write("cs/autograders/Hello/try.sh", "grep -q upper main.py").import("cs");
    let warnings = created["warnings"].to_string();
    assert!(
        warnings.contains("`essay` is left out") && warnings.contains("`outside`"),
        "{warnings}"
    );
    let program = "print('x'); print(open(0).read().upper()); exit(3)";
    assert_eq!(course.marks("p", &[("main.py", program)]), failing(7.0, &[]));
    assert_eq!(course.marks("p", &[("main.py", "")]).0, 0.0);
    course.judge(&["export", "student", "--out=out"]).exits(0);
    assert!(!course.path("out/problems/p/cases/basic/secret").exists());
}

#[test]
#[ignore = "slow"]
fn each_form_of_a_vpl_output_keeps_its_rule() {
    let course = Course::empty();
    let outputs = [
        ("words", "Total: IS 2"),
        ("numbers", "1.5 2"),
        ("last", "* 2"),
        ("exact", "\"1.5 total is 2\""),
        ("ending", "*\"is 2\""),
        ("regex", "/^1.5.T[[:lower:]]+/i"),
        ("either", "none\nOutput = \"1.50001\nTOTAL, is 2\""),
    ];
    let cases = outputs.map(|(name, it)| format!("Case = {name}\r\nInput =a\r\nOutput ={it}\r\n"));
    course.write("lab.cases", cases.concat()).import("lab.cases");
    assert_eq!(course.printing("1.5 total is 2\n").1, ["either"]);
    assert_eq!(course.printing("1.50001\nTOTAL, is 2\n").1, ["exact", "regex"]);
    assert_eq!(
        course.printing("1.5 total is 2.0\n").1,
        ["words", "numbers", "last", "exact", "ending", "either"]
    );
    let on_stderr = course.marks("p", &[("main.py", "exit('1.5 total is 2')")]);
    assert_eq!(on_stderr.1, ["either"]);
}

#[test]
#[ignore = "slow"]
fn vpl_takes_points_off_down_to_zero() {
    let course = Course::empty();
    let cases = "Case=a\nGrade reduction=70%\nOutput=/a/\nCase=b\nGrade reduction=4\nOutput=/b/\n\
                 Case=code\nExpected exit code=0\nGrade reduction=1\nOutput=/never/\n";
    course.write("vpl_evaluate.cases", cases).import("vpl_evaluate.cases");
    assert_eq!(["ab", "a", "b", ""].map(|it| course.printing(it).0), [10.0, 6.0, 3.0, 0.0]);
    assert_eq!(course.marks("p", &[("main.py", "print('ab'); exit(1)")]), failing(9.0, &["code"]));
}

#[test]
fn a_check_passes_only_with_all_its_steps() {
    let course = Course::empty();
    let checks = "check50:\n  checks:\n    keeps:\n      - run: python3 main.py\n        stdin: [1, 2]\n        stdout: saved
      - run: cat kept\n        stdout: '1\\n2'\n    fails:\n      - run: python3 main.py\n        stdin: x\n        exit: 1\n";
    course.write("checks/.cs50.yaml", checks).import("checks");
    let program = "text = open(0).read(); open('kept', 'w').write(text); exit('saved')";
    assert_eq!(course.marks("p", &[("main.py", program)]), failing(2.0, &[]));
    assert_eq!(course.marks("p", &[("main.py", "exit('saved')")]), failing(1.0, &["keeps-2"]));
    course.write("python/.cs50.yaml", "check50:\n  checks: __init__.py\n");
    course.judge(&["new", "q", "--from=python"]).exits(2).says("written in Python");
}

#[test]
fn ostep_compares_both_streams_the_code_and_the_other_file() {
    let course = Course::empty();
    for (name, text) in [
        ("1.run", "./wcat t/1.in\n"),
        ("1.in", "a\n"),
        ("1.out", "a\n"),
        ("1.err", ""),
        ("1.rc", "0\n"),
        ("2.run", "./wcat\n  nope"),
        ("2.out", ""),
        ("2.err", "no file\n"),
        ("2.rc", "1\n"),
        ("3.pre", "echo -e 'b' > tests-out/b"),
        ("3.run", "./wcat tests-out/b > tests-out/3.other"),
        ("3.out", ""),
        ("3.err", ""),
        ("3.rc", "0\n"),
        ("3.other", "b\n"),
        ("5.run", "./wcat"),
    ] {
        course.write(format!("t/{name}"), text);
    }
    let created = course.import("t");
    assert!(created["warnings"][0].as_str().unwrap().ends_with(": 5.run"), "{created}");
    let program =
        "import sys\ntry: print(open(sys.argv[1]).read(), end='')\nexcept OSError: exit('no file')";
    assert_eq!(course.marks("p", &[("p.py", program)]), failing(100.0, &[]));
    assert_eq!(course.marks("p", &[("p.py", &program.replace("no file", "none"))]).1, ["2"]);
    assert_eq!(course.marks("p", &[("p.py", &program.replace("end=''", "end=' '"))]).1, ["1", "3"]);
}

#[test]
fn each_question_of_a_quiz_is_a_problem() {
    if !have("cc") {
        return;
    }
    let question = |name: &str, kind: &str, keys: &str, tests: [(&str, &str); 2]| {
        let test = |((code, expected), (mark, display)): ((&str, &str), (u8, &str))| {
            format!(
                "<testcase mark=\"{mark}\"><testcode><text>{code}</text></testcode><expected><text>{expected}</text></expected><display><text>{display}</text></display></testcase>"
            )
        };
        let tests = String::from_iter(tests.into_iter().zip([(1, "SHOW"), (3, "HIDE")]).map(test));
        format!(
            "<question type=\"coderunner\"><name><text>{name}</text></name><coderunnertype>{kind}</coderunnertype><defaultgrade>8</defaultgrade>{keys}<testcases>{tests}</testcases></question>"
        )
    };
    let (python, c) = (
        [("print(sqr(2))", "4"), ("print(sqr(31337))", "982007569")],
        [("printf(\"%d\", sqr(2))", "4"), ("printf(\"%d\", sqr(31337));", "982007569")],
    );
    let quiz = [
        question(
            "Py",
            "python3",
            "<allornothing>0</allornothing><answer>sqr = lambda n: n * n</answer>",
            python,
        ),
        question("C: sqr", "c_function", "<answer>int sqr(int n) { return n * n; }</answer>", c),
        question("Own", "python3", "<template>{{ STUDENT_ANSWER }}</template>", python),
    ];
    let course = Course::empty();
    let created =
        course.write("quiz.xml", format!("<quiz>{}</quiz>", quiz.concat())).import("quiz.xml");
    assert_eq!(created["warnings"], json!(["`Own` is left out: it has a template of its own"]));
    course.judge(&["run", "--reference"]).exits(0);
    assert_eq!(course.marks("p-py", &[("p-py.py", "sqr = lambda n: n + n")]), failing(2.0, &["2"]));
    assert_eq!(course.marks("p-py", &[("p-py.py", "sqr = lambda n: n * n\nprint(1)")]).0, 0.0);
    assert_eq!(
        course.marks("p-c-sqr", &[("p-c-sqr.c", "int sqr(int n) { return n + n; }")]),
        failing(0.0, &["2"])
    );
    course.judge(&["export", "student", "--out=out"]).exits(0);
    assert!(course.hands_out("sqr(2)") && !course.hands_out("31337"));
}

#[test]
fn an_exercise_keeps_its_stub_apart_from_its_solution() {
    let course = Course::empty();
    let tests = "from two_fer import say\ndef test_you(): assert say() == 'you'\ndef test_ada(): assert say('ada') == 'ada'";
    course.write("ex/two_fer_test.py", tests).write("ex/two_fer.py", "def say(name=0): pass");
    let created = course.write("ex/.meta/example.py", "say = lambda name='you': name").import("ex");
    assert_eq!((&created["format"], &created["cases"]), (&json!("pytest"), &json!(2)));
    assert_eq!(course.read("problems/p/starter/two_fer.py"), "def say(name=0): pass");
    assert_eq!(
        course.marks("p", &[("two_fer.py", "say = lambda name='': name")]),
        failing(50.0, &["test_you"])
    );
}

#[test]
fn a_test_that_runs_maven_becomes_unit_tests_with_its_points() {
    let course = classroom(json!([
        { "name": "one", "setup": "mvn clean", "run": "mvn -q test -Dtest=lab.ATest#on*", "points": 1 },
        { "name": "b", "run": "./gradlew test --tests BTest", "points": 2 },
    ]));
    for class in ["ATest", "BTest"] {
        let text = format!(
            "package lab; import org.junit.Test; public class {class} {{ @Test public void one() {{}} }}"
        );
        course.write(format!("repo/src/test/java/lab/{class}.java"), text);
    }
    assert_eq!(course.import("repo")["warnings"], json!([]));
    let spec: toml::Table = course.read("problems/p/problem.toml").parse().unwrap();
    let groups = json!([{ "name": "picked", "points": 1 }, { "name": "unit-2", "points": 2, "scoring": "all" }]);
    assert_eq!(json!(spec["group"]), groups);
    assert_eq!(json!(spec["tests"]["weights"]), json!({ "picked/*": 0, "picked/ATest/one": 1 }));
    assert!(course.path("problems/p/tests/unit-2/BTest.java").exists());
}

#[test]
#[ignore = "slow"]
fn polygon_brings_its_groups_and_generates_what_it_lacks() {
    let course = Course::empty();
    let xml = r#"<problem><judging input-file="a.in" output-file=""><testset name="tests"><tests>
        <test sample="true" group="0" points="0"/><test group="1" points="10"/><test group="1" points="30"/>
        <test group="2" points="60" cmd="gen 4"/></tests><groups><group name="2" points="60" points-policy="complete-group">
        <dependencies><dependency group="1"/></dependencies></group></groups></testset></judging>
        <executable><source path="files/gen.py"/></executable><checker name="std::lcmp.cpp"/>
        <solution tag="main"><source path="solutions/a.py"/></solution></problem>"#;
    course
        .write("pkg/problem.xml", xml)
        .write("pkg/files/gen.py", "import sys; print(sys.argv[1])");
    course.write("pkg/solutions/a.py", "print(int(open('a.in').read()), 0)");
    for number in 1..=3 {
        course.write(format!("pkg/tests/0{number}"), format!("{number}\n"));
    }
    let created = course.write("pkg/LICENSE", "").write("pkg/.idea/a.xml", "").import("pkg");
    assert_eq!((&created["warnings"], &created["unanswered"]), (&json!([]), &json!(4)));
    course.judge(&["answers"]).exits(0);
    let all_but = |wrong: u8, gap: &str| {
        let program =
            format!("n = int(open('a.in').read()); print(n, int(n == {wrong}), sep={gap:?})");
        course.marks("p", &[("p.py", &program)]).0
    };
    assert_eq!([0, 2, 3, 4].map(|wrong| all_but(wrong, " \t")), [100.0, 30.0, 10.0, 40.0]);
    assert_eq!(all_but(0, "\n"), 0.0);
}

#[test]
fn cms_brings_its_subtasks_its_checker_and_its_grader() {
    let course = Course::empty();
    course.write(
        "task/task.yaml",
        "name: half\ntime_limit: 1.5\nmemory_limit: 64\ninfile: ''\noutfile: ''\n",
    );
    course.write("task/gen/GEN", "#ST: 20\n1\n# ST: 80\n2\n3 # large\n");
    course.write("task/sol/grader.py", "import half\nprint(half.f(int(input())))");
    let checker = "import sys\nwanted, got = (int(open(it).read()) for it in sys.argv[2:])\nprint(min(got / wanted, 1))";
    course.write("task/check/checker.py", checker);
    for (index, value) in ["4", "8", "16"].iter().enumerate() {
        course.write(format!("task/input/input{index}.txt"), value);
        course.write(format!("task/output/output{index}.txt"), value);
    }
    assert_eq!(course.import("task")["warnings"], json!([]));
    assert!(course.read("problems/p/problem.toml").contains("time = \"1.5s\"\nmemory = \"64MiB\""));
    assert_eq!(course.marks("p", &[("half.py", "f = lambda n: min(n, 4)")]).0, 40.0);
    course.write("task/check/manager.cpp", "");
    course.judge(&["new", "q", "--from=task"]).exits(2).says("Communication");
}

#[test]
fn a_damaged_file_is_named_and_nothing_is_made() {
    let course = Course::empty();
    for (name, text) in [
        ("autograding.json", "{\"tests\": ["),
        ("quiz.xml", "<quiz><question type=\"coderunner\">"),
        (".cs50.yaml", "check50:\n  checks:\n    a:\n      - walk: b\n"),
        ("notes.txt", "none of them"),
    ] {
        course.write(name, text).judge(&["new", "p", "--from", name]).exits(2).says(name);
    }
    assert!(!course.path("problems").exists());
}

#[test]
fn the_keys_that_imports_use_refuse_what_they_cannot_mean() {
    for (spec, case, complaint) in [
        ("[build]\nrun = false", "", "has no `run`"),
        ("[check]\nmode = 'trimmed'\ntolerance = 0.1", "", "`trimmed` mode has no tolerance"),
        ("", "checker_args = 'a'", "the problem has no checker"),
    ] {
        let course = Course::empty();
        course.write("problems/p/problem.toml", spec);
        course.write("problems/p/cases/cases.toml", format!("[[case]]\nstdout = 'a'\n{case}"));
        course.judge(&["show", "p"]).exits(2).says(complaint);
    }
}

#[test]
fn builds_are_repeated_as_they_ran_and_each_fails_only_its_own_tests() {
    if !have("cc") {
        return;
    }
    let course = classroom(json!([
        { "name": "both", "run": "cc a.c -o bin/a && cc b.c -o bin/b", "points": 1 },
        { "name": "a", "run": "./bin/a", "points": 2 },
        { "name": "object", "setup": "mkdir o && cd o && cc -c ../a.c", "run": "test -f o/a.o", "points": 4 },
        { "name": "linked", "setup": "cc o/a.o -o l", "run": "./l", "points": 8 },
        { "name": "made", "setup": "echo 'exit 0' > made.sh", "run": "sh made.sh", "points": 16 },
    ]));
    assert_eq!(course.write("repo/bin/.gitkeep", "").import("repo")["warnings"], json!([]));
    let marks = course.marks("p", &[("a.c", "int main(void) { return 0; }"), ("b.c", "no C")]);
    assert_eq!(marks, failing(30.0, &["both"]));
}

#[test]
fn a_tests_data_is_the_instructors_and_an_old_output_is_nobodys() {
    let run = "python3 main.py < inputs/1.txt; diff result.out expected.out";
    let course = classroom(json!([{ "name": "file", "run": run, "points": 5 }]));
    for name in ["inputs/1.txt", "result.out", "expected.out"] {
        course.write(format!("repo/{name}"), "right\n");
    }
    assert!(course.import("repo")["warnings"][0].as_str().unwrap().contains("result.out"));
    let copies = "open('result.out', 'w').write(open(0).read())";
    assert_eq!(["pass", copies].map(|it| course.marks("p", &[("main.py", it)]).0), [0.0, 5.0]);
}

#[test]
fn what_only_a_hidden_test_has_stays_out_of_the_handout() {
    let course = Course::empty();
    let tests = json!([
        { "name": "open", "type": "run", "run": "python3 main.py", "points": 1 },
        { "name": "a", "type": "io", "setup": "echo SECRET > k", "run": "python3 main.py > o.txt", "input": "SECRET", "expected": "", "comparison": "exact", "failure-details": "none" },
        { "name": "b", "type": "run", "run": "test -f o.txt" },
        { "name": "c", "type": "run", "run": "python3 test_h.py", "failure-details": "none" },
    ]);
    course
        .write("c50/test_h.py", "# SECRET")
        .write("c50/tests.json", tests.to_string())
        .import("c50");
    assert_eq!(course.marks("p", &[("main.py", "")]), failing(1.0, &[]));
    let cases = "Case=a\nOutput=1\nCase=b\nFail message=no\nInput=b.txt\nOutput=2\n";
    course.write("vpl/vpl_evaluate.cases", cases).write("vpl/b.txt", "SECRET");
    course.judge(&["new", "q", "--from=vpl"]).exits(0);
    let reads = "import sys; print(len(open(input()).read()) - 4)";
    assert_eq!(course.marks("q", &[("q.py", reads)]), failing(5.0, &["a"]));
    course.judge(&["export", "student", "--out=out"]).exits(0);
    assert!(!course.hands_out("SECRET"));
}

#[test]
fn a_script_among_the_tests_can_be_started() {
    let course = Course::empty();
    let parts = [
        ("1.run", "./sh tests/p.sh"),
        ("p.sh", "#!/bin/sh\necho a"),
        ("1.out", "a\n"),
        ("1.err", ""),
        ("1.rc", "0"),
    ];
    parts.iter().for_each(|(name, text)| _ = course.write(format!("tests/{name}"), text));
    course.import("tests");
    let shell = [("p.py", "import os, sys; os.execv(sys.argv[1], ['p'])")];
    assert_eq!(course.marks("p", &shell).0, 100.0);
    course.judge(&["export", "student", "--out=out"]).exits(0);
    course.judge(&["run", "--problems=out/problems", "p", "work"]).exits(0);
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o644);
    std::fs::set_permissions(course.path("problems/p/cases/basic/tests/p.sh"), mode).unwrap();
    assert_eq!(course.marks("p", &shell).0, 0.0, "a stored result outlived the run bit");
}

#[test]
fn a_case_repeats_every_command_whose_output_it_reads() {
    if !have("cc") {
        return;
    }
    let tests = [
        ("a", "cc a.c -o a"),
        ("strict", "cc -Wall -Werror a.c -o a"),
        ("b", "cc b.c -o b"),
        ("pipe", "./a | ./b 2>/dev/null > result"),
        ("sorted", "sort result > sorted.txt"),
        ("both", "grep B sorted.txt && cmp result sorted.txt"),
    ];
    let course = classroom(
        tests.map(|(name, run)| json!({ "name": name, "run": run })).into_iter().collect(),
    );
    course.write("repo/sorted.txt", "").import("repo");
    let b = "#include <stdio.h>\nint main(void) { puts(\"B\"); }";
    let marks = course.marks("p", &[("a.c", "int main(void) { int unused; }"), ("b.c", b)]);
    assert_eq!(marks, failing(5.0, &["strict"]));
}

#[test]
fn a_repeated_command_has_its_setup_before_it_and_a_file_to_append_to() {
    let setup = "cp main.py p.py";
    let course = classroom(json!([
        { "name": "writes", "setup": setup, "run": "python3 p.py > o.txt" },
        { "name": "reads", "setup": setup, "run": "grep A o.txt" },
        { "name": "its own file", "setup": setup, "run": "cat own.txt", "output": "B" },
        { "name": "appends", "setup": "true", "run": "echo B >> o.txt; wc -l < o.txt", "output": "2" },
    ]));
    course.import("repo");
    let program = "print('A'); open('own.txt', 'w').write('B')";
    assert_eq!(course.marks("p", &[("main.py", program)]), failing(4.0, &[]));
    assert_eq!(course.printing("").1, ["reads", "its own file", "appends"]);
}

#[test]
fn a_file_is_hidden_if_only_hidden_tests_lead_to_it() {
    let course = Course::empty();
    let setup = "cp test_data.txt d.txt";
    let tests = json!([
        { "name": "open", "type": "run", "setup": setup, "run": "grep A d.txt" },
        { "name": "h", "type": "run", "setup": setup, "run": "python3 main.py | diff - test_data.txt", "failure-details": "none" },
    ]);
    course.write("c50/test_data.txt", "A").write("c50/tests.json", tests.to_string()).import("c50");
    assert_eq!(course.printing("A"), failing(2.0, &[]));

    let case =
        |name| format!("Program to run=python3\nProgram arguments=tests/{name}.py\nOutput=1");
    let cases = format!("Case=a\n{}\nCase=b\nFail message=no\n{}\n", case("a"), case("b"));
    course.write("q/vpl_evaluate.cases", cases).write("q/tests/helper.py", "print(1)");
    course.write("q/tests/a.py", "import helper").write("q/tests/b.txt", "SECRET");
    course.write("q/tests/b.py", "import helper; open('tests/b.txt')");
    let cases = "Case=a\nOutput=1\nCase=b\nFail message=no\nInput=my data.txt\nOutput=2\n";
    course.write("r/vpl_evaluate.cases", cases).write("r/my data.txt", "SECRET");
    for id in ["q", "r"] {
        course.judge(&["new", id, "--from", id]).exits(0);
    }
    assert_eq!(course.marks("q", &[("q.py", "")]), failing(10.0, &[]));
    course.judge(&["export", "student", "--out=out"]).exits(0);
    assert!(!course.hands_out("SECRET"));
}

#[test]
fn vpl_gives_a_long_integer_no_tolerance() {
    let course = Course::empty();
    course.write("lab.cases", "Case=20!\nOutput=2432902008176640000\n").import("lab.cases");
    let outputs = ["2432902008176640000", "2432902008176640512", &"9".repeat(5000)];
    assert_eq!(outputs.map(|it| course.printing(it).0), [10.0, 0.0, 0.0]);
}

#[test]
fn a_misspelt_comparison_is_named() {
    let test = json!({ "name": "a", "run": "echo 12", "output": "1", "comparison": "Exact" });
    let warnings = classroom(json!([test])).import("repo")["warnings"].to_string();
    assert!(warnings.contains("comparison `Exact`, which is read as `included`"), "{warnings}");
}

#[test]
fn a_file_that_an_argument_or_tee_names_is_written_again_and_a_log_is_not() {
    let tests = [
        ("hangs", "python3 main.py 2>>log.txt"),
        ("a", "python3 main.py a.txt 2>>log.txt"),
        ("b", "python3 main.py b.txt | tee c.txt"),
        ("more", "echo C | tee -a c.txt"),
        ("views", "grep A a.txt"),
        ("checks", "test -f b.txt && sort b.txt | grep A"),
        ("counts", "wc -l < c.txt | grep 2"),
        ("removes", "rm c.txt"),
    ];
    let test = |(name, run)| json!({ "name": name, "run": run, "timeout": 0.03 });
    let course = classroom(tests.map(test).into_iter().collect());
    course.import("repo");
    let program = "import sys, time\nif not sys.argv[1:]: time.sleep(9)\nopen(sys.argv[1], 'w').write('A'); print('B')";
    assert_eq!(course.marks("p", &[("main.py", program)]), failing(7.0, &["hangs"]));
}

#[test]
fn a_tests_script_brings_its_files_however_it_spells_them() {
    let course = Course::empty();
    let tests = json!([
        { "name": "open", "type": "run", "run": "sh tests/a.sh" },
        { "name": "h", "type": "run", "run": "sh tests/b.sh", "failure-details": "none" },
        { "name": "unit", "type": "run", "run": "python3 -m unittest test_h.T", "failure-details": "none" },
    ]);
    for (name, text) in [
        ("tests.json", &*tests.to_string()),
        ("tests/a.sh", "python3 main.py | grep -f \"$(dirname $0)/words.txt\""),
        ("tests/b.sh", "DIR=tests; python3 main.py | grep -f tests/words.txt -f $DIR/b.txt"),
        ("tests/words.txt", "A"),
        ("tests/b.txt", "SECRET"),
        ("tests/spare.txt", "SECRET"),
        ("test_h.py", "import unittest\nclass T(unittest.TestCase):\n def test(_): 'SECRET'"),
    ] {
        course.write(format!("c50/{name}"), text);
    }
    let warnings = course.import("c50")["warnings"].to_string();
    assert!(warnings.contains("take out any answers: tests/words.txt\""), "{warnings}");
    assert!(warnings.ends_with("a test opens: tests/spare.txt\"]"), "{warnings}");
    assert_eq!(course.printing("A"), failing(3.0, &[]));
    let own_answers = [("main.py", "print('B')"), ("tests/words.txt", "B")];
    assert_eq!(course.marks("p", &own_answers), failing(1.0, &["h", "open"]));
    course.judge(&["export", "student", "--out=out"]).exits(0);
    assert!(!course.hands_out("SECRET"));
}

#[test]
fn a_file_that_the_solution_opens_is_not_hidden_and_a_hidden_tests_header_is() {
    let course = Course::empty();
    let case = |name| format!("Program to run=python3\nProgram arguments={name}\nOutput=1");
    let cases =
        format!("Case=a\n{}\nCase=b\nFail message=no\n{}\n", case("main.py"), case("test_b.py"));
    let reads = "print(open('test_data.txt').read())";
    course.write("vpl/vpl_evaluate.cases", cases).write("vpl/test_data.txt", "1");
    course
        .write("vpl/main.py", reads)
        .write("vpl/test_b.py", format!("{reads} # SECRET"))
        .import("vpl");
    assert_eq!(course.marks("p", &[("main.py", reads)]), failing(10.0, &[]));

    // The header holds `/* SECRET */`.
    let quiz = r#"<quiz><question type="coderunner"><name>q</name><coderunnertype>c_function</coderunnertype>
        <testcases><testcase><testcode>f();</testcode></testcase>
        <testcase hidden="1"><testcode>#include "hid.h"</testcode></testcase>
        <file name="hid.h">LyogU0VDUkVUICov</file></testcases></question></quiz>"#;
    course.write("quiz.xml", quiz).judge(&["new", "q", "--from=quiz.xml"]).exits(0);
    assert_eq!(course.marks("q", &[("q.c", "void f(void) {}")]), failing(1.0, &[]));
    course.judge(&["export", "student", "--out=out"]).exits(0);
    assert!(!course.hands_out("SECRET"));
}

#[test]
fn tests_that_give_one_program_the_same_file_are_not_repeated() {
    let own_output = |n| format!("python3 main.py {n} out.txt && grep {n} out.txt");
    let runs = [own_output(1), own_output(2), "./p add db.txt".into(), "./p list db.txt".into()];
    let course = classroom(runs.iter().map(|run| json!({ "run": run })).collect());
    let warnings = course.import("repo")["warnings"].to_string();
    assert!(warnings.contains("if that matters: db.txt, out.txt\""), "{warnings}");
    assert!(!course.read("problems/p/cases/basic/cases.toml").contains("timeout"));
}

#[test]
fn a_hidden_module_is_told_from_its_visible_namesake_and_its_data_is_named() {
    let course = Course::empty();
    let test = |(module, details)| json!({ "name": module, "type": "run", "run": format!("python3 -m unittest {module}"), "failure-details": details });
    let tests = [
        ("test_a.py", "full"),
        ("tests.open.test_b", "full"),
        ("hidden/test_a.py", "none"),
        ("tests.hidden.test_b.T", "none"),
    ];
    let text = |body| format!("import unittest\nclass T(unittest.TestCase):\n def test(_): {body}");
    for (name, body) in [
        ("test_a.py", "open('words.txt')"),
        ("tests/open/test_b.py", "1"),
        ("hidden/test_a.py", "'SECRET'"),
        ("tests/hidden/test_b.py", "'SECRET'"),
    ] {
        course.write(format!("c50/{name}"), text(body));
    }
    course.write("c50/words.txt", "").write("c50/tests.json", json!(tests.map(test)).to_string());
    let warnings = course.import("c50")["warnings"].to_string();
    assert!(warnings.contains("their programs write: words.txt"), "{warnings}");
    assert_eq!(course.printing(""), failing(4.0, &[]));
    course.judge(&["export", "student", "--out=out"]).exits(0);
    assert!(!course.hands_out("SECRET"));
}

#[test]
fn a_hidden_test_keeps_what_it_reaches_by_a_list_or_after_cd() {
    let course = Course::empty();
    let tests = json!([
        { "name": "open", "type": "run", "run": "R=$PWD; (cd tests && true); cd tests && echo '1) a' && sh a.sh && cd $R && test ! -e more/a.sh" },
        { "name": "h", "type": "run", "run": "cat $(cat cases.txt)", "failure-details": "none" },
        { "name": "cd", "type": "run", "run": "cd tests && cd ../tests/more && sh a.sh", "failure-details": "none" },
    ]);
    course.write("c50/tests/a.sh", "true").write("c50/tests/more/a.sh", "# SECRET");
    course.write("c50/cases.txt", "data/2.csv").write("c50/data/2.csv", "SECRET");
    let created = course.write("c50/tests.json", tests.to_string()).import("c50");
    assert!(!created["warnings"].to_string().contains("a.sh"), "{created}");
    assert_eq!(course.printing(""), failing(3.0, &[]));
    course.judge(&["export", "student", "--out=out"]).exits(0);
    assert!(!course.hands_out("SECRET"));
}
