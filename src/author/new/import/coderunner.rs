//! Reads the CodeRunner questions in an export of Moodle XML.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use roxmltree::{Document, Node};
use serde::Deserialize;
use toml_edit::Value;

use super::data_files;
use super::regexes::{self, Dialect};
use super::source::{Source, extension};
use crate::author::new::draft::{Case, Content, Draft, Group, HIDDEN, OWN_ID, VISIBLE, time_limit};
use crate::author::toml_value::{number, string, table};
use crate::disk::name_of;
use crate::error::Result;
use crate::language::Language;
use crate::load::Settings;
use crate::submission::without_markup;
use crate::units::{GIB, MIB};

/// The limit of CodeRunner's sandbox, where a question sets none.
const SECONDS: f64 = 5.0;

/// A built-in type of question. `coderunner.toml` says what the keys mean.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Type {
    extension: Option<String>,
    flags: Vec<String>,
    testcode: Option<String>,
    /// Whether a test's `extra` is code that runs first.
    runs_extra: bool,
    build: Option<String>,
    run: Option<String>,
    compile_seconds: f64,
    files: BTreeMap<String, String>,
}

static TYPES: LazyLock<BTreeMap<String, Type>> =
    LazyLock::new(|| toml::from_str(include_str!("coderunner.toml")).expect("valid types"));

pub fn is_marker(source: &Source, name: &Path) -> bool {
    extension(name) == "xml" && source.peek(name).contains("type=\"coderunner\"")
}

pub fn read(source: &Source, name: &Path, settings: &Settings) -> Result<Vec<Draft>> {
    let text = source.text(name)?;
    let xml = Document::parse(&text).map_err(|why| source.malformed(name, why))?;
    let questions = xml.descendants().filter(|it| it.has_tag_name("question")).map(Element);
    let exercises = questions.filter(|it| {
        it.0.attribute("type") != Some("category") && ["", "0"].contains(&it.value("prototypetype"))
    });
    let read = |question: Element<'_>| {
        let mut draft = Draft::default();
        if let Err(why) = question.fill(&mut draft, settings) {
            draft = Draft::default();
            draft.losses.push(why);
        }
        draft.label = question.value("name").into();
        draft.title = Some(draft.label.clone());
        draft
    };
    Ok(exercises.map(read).collect())
}

#[derive(Clone, Copy)]
struct Element<'a>(Node<'a, 'a>);

impl<'a> Element<'a> {
    /// The text of a child, which may lie in a `text` element of its own.
    fn text(self, tag: &str) -> &'a str {
        let child = self.0.children().find(|it| it.has_tag_name(tag));
        let inner = child.and_then(|it| it.children().find(|it| it.has_tag_name("text")));
        inner.or(child).and_then(|it| it.text()).unwrap_or_default()
    }

    fn value(self, tag: &str) -> &'a str {
        self.text(tag).trim()
    }

    fn amount(self, tag: &str) -> Option<f64> {
        self.value(tag).parse().ok().filter(|it| (0.001..1e6).contains(it))
    }

    /// The tests of a question, and its support files.
    fn parts(self, tag: &'static str) -> impl Iterator<Item = Self> + Clone {
        let lists = self.0.children().filter(|it| it.has_tag_name("testcases"));
        lists.flat_map(|it| it.children()).filter(move |it| it.has_tag_name(tag)).map(Self)
    }

    fn fill(self, draft: &mut Draft, settings: &Settings) -> std::result::Result<(), String> {
        let (kind, tests) = (self.kind()?, self.parts("testcase"));
        let has_code = tests.clone().any(|test| !test.value("testcode").is_empty());
        // Without tests' code, an answer in Python or JavaScript is just a program.
        let is_driven =
            has_code || kind.build.is_some() || self.value("coderunnertype").ends_with("_w_input");
        let answer =
            Path::new(OWN_ID).with_extension(kind.extension.as_deref().unwrap_or_default());
        let language = settings.languages.of(&answer);
        draft.extend("", "languages", language.map(|it| &it.id));
        if let Some(language) = language.filter(|_| !kind.flags.is_empty()) {
            draft.tail =
                format!("[language.{}]\nflags = {}\n", language.id, Value::from_iter(&kind.flags));
        }
        let named = |text: &str| text.replace("ANSWER", &answer.to_string_lossy());
        for (name, text) in kind.files.iter().filter(|_| is_driven) {
            draft.add_file(name, Content::Template(named(text)));
        }
        if let Some((build, run)) = kind.build.as_ref().zip(kind.run.as_ref()) {
            draft.extend("", "submit", [named("ANSWER")]);
            draft.set("build", "command", named(build));
            draft.set("build", "run", named(run));
        }
        let seconds = self.amount("cputimelimitsecs").unwrap_or(SECONDS) + kind.compile_seconds;
        draft.time = Some(time_limit(seconds));
        let stated = self.amount("memlimitmb").map(|it| it as u64 * MIB).filter(|it| *it > 0);
        draft.memory = if kind.build.is_some() { stated.max(Some(GIB)) } else { stated };
        self.add_cases(draft, kind, is_driven)?;
        self.add_files(draft, kind, language, is_driven);
        draft.advice.dedup();
        for (key, what) in
            [("sandboxparams", "settings of the sandbox"), ("attachments", "attachments")]
        {
            draft.losses.extend(
                (!["", "0"].contains(&self.value(key)))
                    .then(|| format!("its {what} are not imported")),
            );
        }
        if self.value("penaltyregime").contains(|c| ('1'..='9').contains(&c)) {
            draft.advice.push(
                "Moodle's penalty for further tries has no counterpart: one submission is graded."
                    .into(),
            );
        }
        Ok(())
    }

    /// The question's type, unless something of its own decides how it is graded.
    fn kind(self) -> std::result::Result<&'static Type, String> {
        if self.0.attribute("type") != Some("coderunner") {
            return Err("it is no CodeRunner question".into());
        }
        let name = self.value("coderunnertype");
        let kind = TYPES
            .get(name)
            .ok_or(format!("its type `{name}` is not one of those that are read"))?;
        let templates = ["template", "per_test_template", "pertesttemplate"];
        let has = |mark: &str| {
            self.0.descendants().filter_map(|it| it.text()).any(|it| it.contains(mark))
        };
        if templates.iter().any(|key| !self.value(key).is_empty()) || has("__student_answer__") {
            Err("it has a template of its own".into())
        } else if self.value("twigall") == "1" && (has("{{") || has("{%")) {
            Err("Twig gives each student other tests".into())
        } else {
            Ok(kind)
        }
    }

    fn add_cases(
        self,
        draft: &mut Draft,
        kind: &Type,
        is_driven: bool,
    ) -> std::result::Result<(), String> {
        let grader = self.value("grader");
        match grader {
            "" | "EqualityGrader" | "RegexGrader" => {}
            "NearEqualityGrader" => {
                draft.set("check", "mode", "fields");
                draft.set("check", "ignore_case", true);
                draft.set("check", "ignore_blank_lines", true);
            }
            _ => return Err(format!("its grader is {grader}")),
        }
        let mark = |test: Self| {
            test.0
                .attribute("mark")
                .and_then(|it| it.parse().ok())
                .filter(|it: &f64| (0.0..1e9).contains(it))
                .unwrap_or(1.0)
        };
        let is_whole = self.value("allornothing") != "0";
        let is_weighted = !is_whole && self.parts("testcase").any(|test| mark(test) != 1.0);
        let mut hides_rest = false;
        for (test, place) in self.parts("testcase").zip(1..) {
            let is_hidden = hides_rest
                || ["HIDE", "HIDE_IF_FAIL"].contains(&test.value("display"))
                || test.0.attribute("hidden") == Some("1");
            hides_rest |= test.0.attribute("hiderestiffail") == Some("1");
            let group = if test.0.attribute("testtype") == Some("1") { "sample" } else { VISIBLE };
            let mut case = Case::new(
                &if is_hidden { format!("{group}/{HIDDEN}") } else { group.into() },
                &format!("{place}"),
            );
            if let Some(name) = kind.testcode.as_ref().filter(|_| is_driven) {
                let extra =
                    Some(test.value("extra")).filter(|it| kind.runs_extra && !it.is_empty());
                let code = String::from_iter(extra.map(|it| format!("{it};\n")))
                    + test.text("testcode").trim_end();
                case.set("files", table(name, string(&(code.replace("\r\n", "\n") + "\n"))));
            }
            let stdin = test.text("stdin").replace("\r\n", "\n");
            if !stdin.is_empty() {
                case.set_text(
                    "stdin",
                    (stdin.strip_suffix('\n').unwrap_or(&stdin).to_owned() + "\n").as_bytes(),
                );
            }
            let expected =
                [test.text("expected"), test.text("output")].concat().replace("\r\n", "\n");
            match expected.trim_end() {
                pattern if grader == "RegexGrader" => {
                    case.set("stdout", regexes::expectation(pattern, Dialect::Python, "s")?)
                }
                "" => case.set_text("stdout", b""),
                text => case.set_text("stdout", format!("{text}\n").as_bytes()),
            }
            // CodeRunner knows a failed run by its stderr, and not by its exit code.
            case.set("stderr", "");
            case.set("exit", "any");
            case.keys.extend(is_weighted.then(|| ("weight", number(mark(test)))));
            draft.add_case(case);
        }
        let (points, scoring) =
            (self.amount("defaultgrade").unwrap_or(1.0), is_whole.then_some("all"));
        draft.groups.push(Group { name: VISIBLE.into(), points, scoring, ..Group::default() });
        if draft.is_empty() { Err("it has no tests".into()) } else { Ok(()) }
    }

    fn add_files(
        self,
        draft: &mut Draft,
        kind: &Type,
        language: Option<&Language>,
        is_driven: bool,
    ) {
        draft.statement = Some(without_markup(self.text("questiontext")).replace('\n', "\n\n"))
            .filter(|it| !it.trim().is_empty());
        for (key, stem) in [("answer", "solutions/reference"), ("answerpreload", "starter")] {
            let code = Some(self.text(key)).filter(|it| !it.trim().is_empty());
            if let Some((code, extension)) = code.zip(kind.extension.as_ref()) {
                draft.add_file(
                    format!("{stem}.{extension}"),
                    &*format!("{}\n", code.trim_end().replace("\r\n", "\n")),
                );
            }
        }
        let mut data = data_files::Files::new();
        // Code must lie where the answer is built, unless a driver looks for it in the working folder.
        let built_with =
            |name: &Path| language.filter(|it| it.is_code(name) && !(is_driven && it.is_script()));
        for file in self.parts("file") {
            let name = name_of(file.0.attribute("name").unwrap_or_default().as_ref());
            let encoded = String::from_iter(file.0.text().unwrap_or_default().split_whitespace());
            match BASE64_STANDARD.decode(encoded) {
                Ok(bytes) if !name.is_empty() => {
                    data.insert(name.into(), Content::Bytes(bytes));
                    let advice = "A handout has the support files, but for those that only hidden tests name. Check that they hold no answers.";
                    draft.advice.push(advice.into());
                }
                _ => draft.losses.push(format!("the support file `{name}` is damaged")),
            }
        }
        let mut shared = data_files::give_to_hidden_cases(draft, data);
        shared.retain(|name, content| {
            let Some(language) = built_with(name) else { return true };
            let folder = if kind.build.is_some() { "default" } else { &language.id };
            draft.add_file(Path::new("include").join(folder).join(name), content.clone());
            false
        });
        data_files::add(draft, shared);
    }
}
