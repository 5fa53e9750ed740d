//! What `judge` does under GitHub Actions.

use crate::support::class::{HALF, RIGHT};
use crate::support::{Course, Output};

fn in_actions(course: &Course, args: &[&str]) -> Output {
    let mut command = course.command();
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", course.root());
    command.env("GITHUB_STEP_SUMMARY", course.path("summary"));
    Output::of(command.env("GITHUB_OUTPUT", course.path("outputs")).args(args))
}

#[derive(Debug)]
struct Command {
    name: String,
    properties: Vec<(String, String)>,
    message: String,
}

impl Command {
    /// A model of the runner: `::name a=b,c=d::text` at a line's start, `##[name]text` anywhere.
    fn parse(line: &str) -> Option<Self> {
        let line = line.replace('\u{200B}', "");
        let modern = line.trim_start().strip_prefix("::").and_then(|rest| rest.split_once("::"));
        let (head, message) = modern.or_else(|| line.split_once("##[")?.1.split_once(']'))?;
        let (name, properties) = head.split_once(' ').unwrap_or((head, ""));
        let unescape = |text: &str| {
            let escapes = [("%0A", "\n"), ("%3A", ":"), ("%2C", ","), ("%25", "%")];
            escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
        };
        let pairs = properties.split(',').filter_map(|pair| pair.split_once('='));
        let properties = pairs.map(|(key, value)| (key.into(), unescape(value))).collect();
        Some(Self { name: name.into(), properties, message: unescape(message) })
    }

    fn get(&self, key: &str) -> &str {
        self.properties.iter().find(|(name, _)| name == key).map_or("", |(_, value)| value)
    }
}

/// Those that the runner obeys. What it is told to ignore must hold none either.
fn commands(log: &str) -> Vec<Command> {
    let (mut obeyed, mut token) = (Vec::new(), None);
    for command in log.split(['\n', '\r']).filter_map(Command::parse) {
        match token.take() {
            Some(token) => assert_eq!(command.name, token, "{log}"),
            None if command.name == "stop-commands" => token = Some(command.message),
            None => obeyed.push(command),
        }
    }
    assert_eq!(token, None, "commands stay suspended");
    obeyed
}

fn names(log: &str) -> Vec<String> {
    commands(log).into_iter().map(|command| command.name).collect()
}

#[test]
fn a_run_gives_groups_a_summary_and_outputs() {
    let course = Course::class().with_problem("add");
    course.write("sum.sh", HALF).write("add.sh", RIGHT).write("outputs", "earlier=1\n");
    let output = in_actions(&course, &["run"]).exits(1);
    assert_eq!(names(&output.stdout), ["group", "endgroup", "group", "endgroup", "error"]);
    assert!(commands(&output.stdout)[4].message.starts_with("basic/1: Wrong answer"));
    assert_eq!(course.read("outputs"), "earlier=1\nscore=150\nmax-score=200\nverdict=WA\n");
    assert!(course.read("summary").starts_with("## Results: 150/200\n"));

    let output = in_actions(&course, &["run", "--format=json"]).exits(1);
    assert_eq!(output.json()["results"][1]["score"], 50);
    assert_eq!(names(&output.stderr).last().unwrap(), "error");
}

#[test]
fn a_compile_error_is_annotated_on_its_line() {
    let course = Course::class();
    let file = "week 1,line=9/sum%0A::.c";
    course.write(file, "int main(void) {\n  return nothing;\n}\n");
    let log = in_actions(&course, &["run", "sum", file]).exits(1).stdout;
    let error = commands(&log).pop().unwrap();
    assert_eq!([error.get("file"), error.get("line"), error.get("col")], [file, "2", "10"]);
    assert!(error.message.contains("undeclared"), "{error:?}");
}

#[test]
#[ignore = "slow"]
fn nothing_printed_and_no_file_name_is_a_command() {
    let course = Course::class();
    let file = "a\n::warning::x\r::warning::##[warning]x.sh";
    // At one of these widths, a long line wraps just before each `::`.
    let wrapping = "for n in $(seq 84 96); do printf \"%${n}s ::warning::x\\n\" | tr ' ' y | \
                    sed 's/y::/ ::/'; done";
    let plain =
        "printf '::warning::x\\n x\\r::warning::x\\n##[warning]x\\n#\u{200B}#[warning]x\\n'";
    for script in [plain, wrapping] {
        let source = format!("say() {{ {script}; }}; say; say >&2\n");
        course.write(file, &source).write("submissions/::warning::##[warning]/sum.sh", &source);
        for flag in ["--color=never", "--color=always", "--format=json"] {
            let output = in_actions(&course, &["run", "sum", file, flag]).exits(1).says("warning");
            assert_eq!(names(&(output.stdout + &output.stderr)), ["group", "endgroup", "error"]);
        }
    }
    for args in [&["grade"][..], &["run", "sum", "a", file], &["run", file, "b"]] {
        let output = in_actions(&course, args).says("warning");
        assert_eq!(names(&(output.stdout + &output.stderr)), [""; 0]);
    }
}

#[test]
fn the_summary_stays_within_the_limit() {
    let course = Course::class();
    course.write("sum.sh", HALF).write("summary", "x".repeat((1 << 20) - 400));
    in_actions(&course, &["run", "sum.sh"]).exits(1);
    let summary = course.read("summary");
    assert!(summary.len() <= 1 << 20 && summary.contains("50/100") && summary.contains("left out"));
}

#[test]
fn a_judge_error_gives_an_empty_score() {
    let course = Course::class();
    course.write("judge.toml", "[language.x]\nextensions = [\"x\"]\nrun = [\"no-such-tool\"]\n");
    in_actions(course.write("sum.x", "text"), &["run", "sum.x"]).exits(2);
    assert_eq!(course.read("outputs"), "score=\nmax-score=100\nverdict=JE\n");
}
