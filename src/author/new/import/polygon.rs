//! Imports a package of Polygon, which `problem.xml` describes.

use std::path::{Path, PathBuf};

use roxmltree::{Document, Node};

use super::source::{Source, extension, naming};
use super::subtasks::{self, Subtask, Test};
use crate::author::new::draft::{Content, Draft, Group};
use crate::error::Result;
use crate::language::Languages;
use crate::load::Settings;
use crate::units::{parse_size, parse_time};
use crate::{disk, text};

/// The standard checkers that a mode can stand for, which gives students a diff. Each is followed by
/// its mode, and by whether it ignores letter case.
const COMPARISONS: [(&str, &str, bool); 6] = [
    ("std::wcmp.cpp", "tokens", false),
    ("std::ncmp.cpp", "tokens", false),
    ("std::hcmp.cpp", "tokens", false),
    ("std::lcmp.cpp", "fields", false),
    ("std::yesno.cpp", "tokens", true),
    ("std::nyesno.cpp", "tokens", true),
];
const VERDICTS: [(&str, &str); 5] = [
    ("accepted", "AC"),
    ("wrong-answer", "WA"),
    ("presentation-error", "WA"),
    ("time-limit-exceeded", "TLE"),
    ("memory-limit-exceeded", "MLE"),
];
const SECTIONS: [(&str, &str); 6] = [
    ("legend", ""),
    ("input", "## Input\n\n"),
    ("output", "## Output\n\n"),
    ("interaction", "## Interaction\n\n"),
    ("scoring", "## Scoring\n\n"),
    ("notes", "## Notes\n\n"),
];

pub fn is_marker(source: &Source, name: &Path) -> bool {
    name.ends_with("problem.xml") && source.peek(name).contains("<testset")
}

pub fn read(source: &Source, name: &Path, settings: &Settings) -> Result<Vec<Draft>> {
    let text = source.text(name)?;
    let xml = Document::parse(&text).map_err(|why| source.malformed(name, why))?;
    let mut import =
        Import { source, xml: xml.root(), languages: &settings.languages, draft: Draft::default() };
    import.tests();
    import.checker();
    import.programs();
    import.statement();
    // The rest of these is for Polygon's own use: builds for Windows, scripts, and checks of the checker.
    let is_own = |name: &Path| {
        [
            "scripts",
            "statements",
            "statement-sections",
            "stresses",
            "files",
            "tags",
            ".git",
            ".gitignore",
            ".gitattributes",
        ]
        .iter()
        .any(|it| name.starts_with(it))
            || ["exe", "bat", "sh", "desc", "jar", "md"].contains(&&*extension(name))
            || name.starts_with("solutions") && settings.languages.of(name).is_none()
    };
    source.pass_over(is_own);
    let named = Vec::from_iter(xml.descendants().filter_map(|it| it.attribute("path")));
    let is_stray = |name: &Path| named.iter().all(|it| name != Path::new(it));
    let strays = source.files.iter().filter(|name| is_stray(name) && !source.is_used(name));
    import.draft.advice.extend(naming("These files are left out, as no test uses them", strays));
    source.pass_over(is_stray);
    import.draft.losses.extend(source.leftovers());
    Ok(vec![import.draft])
}

struct Import<'a> {
    source: &'a Source,
    xml: Node<'a, 'a>,
    languages: &'a Languages,
    draft: Draft,
}

fn all<'a>(node: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> + Clone {
    node.descendants().filter(move |it| it.has_tag_name(tag))
}

fn source_of(node: Node<'_, '_>) -> Option<PathBuf> {
    Some(node.children().find(|it| it.has_tag_name("source"))?.attribute("path")?.into())
}

fn points(node: Node<'_, '_>) -> Option<f64> {
    node.attribute("points")?.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0)
}

impl<'a> Import<'a> {
    fn tests(&mut self) {
        // The checker and the validator have sets of their own, which have no names.
        let named = Vec::from_iter(all(self.xml, "testset").filter(|it| it.has_attribute("name")));
        let main = named.iter().find(|it| it.attribute("name") == Some("tests")).or(named.first());
        let Some(set) = main.copied().or(all(self.xml, "testset").next()) else { return };
        for other in named.iter().filter(|it| **it != set).filter_map(|it| it.attribute("name")) {
            self.draft.losses.push(format!("the set of tests `{other}` is not imported"));
        }
        let value = |tag| all(set, tag).next()?.text().map(str::trim);
        self.draft.time = value("time-limit").and_then(|it| parse_time(&format!("{it}ms")).ok());
        self.draft.memory = value("memory-limit").and_then(|it| parse_size(&format!("{it}B")).ok());
        for judging in all(self.xml, "judging") {
            for side in ["input", "output"] {
                let name = judging.attribute(&*format!("{side}-file"));
                let name = name.filter(|name| !["", "stdin", "stdout"].contains(name));
                name.into_iter().for_each(|name| self.draft.set("io", side, name));
            }
            if judging.attribute("run-count").is_some_and(|count| count != "1") {
                self.draft
                    .losses
                    .push("Polygon runs a program twice on each test; here it runs once".into());
            }
        }
        let (inputs, answers) = (value("input-path-pattern"), value("answer-path-pattern"));
        let (mut tests, mut absent) = (Vec::new(), Vec::new());
        for (node, number) in all(set, "test").zip(1..) {
            let input = numbered(inputs.unwrap_or("tests/%02d"), number);
            let answer = self.source.copy(numbered(answers.unwrap_or("tests/%02d.a"), number));
            let (name, is_sample) =
                (disk::name_of(&input), node.attribute("sample") == Some("true"));
            match self.source.copy(&input).or_else(|| self.generated(node)) {
                Some(input) => tests
                    .push((node, Test { name, input, answer, is_sample, points: points(node) })),
                None => absent.push(name),
            }
        }
        if !absent.is_empty() {
            let (count, names) = (text::count(absent.len(), "generated test"), text::list(absent));
            let loss =
                format!("the package lacks {count} ({names}); Polygon's full package has all");
            self.draft.losses.push(loss);
        }
        self.groups(set, tests);
    }

    fn generated(&self, test: Node<'_, '_>) -> Option<Content> {
        let mut words =
            shlex::split(test.attribute("cmd").filter(|_| !test.has_attribute("from-file"))?)?;
        let program = (!words.is_empty()).then(|| words.remove(0))?;
        let mut sources = all(self.xml, "executable").filter_map(source_of);
        let own = sources.find(|it| it.file_stem() == Path::new(&program).file_stem())?;
        Some(Content::Generated(self.source.take(own)?, words))
    }

    fn groups(&mut self, set: Node<'_, '_>, tests: Vec<(Node<'_, '_>, Test)>) {
        if all(set, "test").chain(all(set, "group")).all(|it| points(it).unwrap_or(0.0) == 0.0) {
            return subtasks::add_plain(
                &mut self.draft,
                tests.into_iter().map(|it| it.1).collect(),
            );
        }
        let group_of = |test: Node<'_, '_>| {
            let unnamed =
                if test.attribute("sample") == Some("true") { "samples" } else { "tests" };
            test.attribute("group").unwrap_or(unnamed).to_owned()
        };
        let mut found: Vec<Subtask> = Vec::new();
        for name in all(set, "test").map(group_of) {
            if found.iter().any(|it| it.group.name == name) {
                continue;
            }
            let node = all(set, "group").find(|it| it.attribute("name") == Some(&name));
            let is_whole =
                node.and_then(|it| it.attribute("points-policy")) == Some("complete-group");
            let of_tests =
                all(set, "test").filter(|it| group_of(*it) == name).filter_map(points).sum();
            let requires = node.iter().flat_map(|it| all(*it, "dependency"));
            let group = Group {
                points: node.and_then(points).filter(|_| is_whole).unwrap_or(of_tests),
                scoring: is_whole.then_some(if self.gives_scores() { "min" } else { "all" }),
                requires: requires.filter_map(|it| it.attribute("group")).map(Into::into).collect(),
                name,
                manual: None,
            };
            found.push(Subtask { group, tests: Vec::new() });
        }
        for (node, test) in tests {
            if let Some(own) = found.iter_mut().find(|it| it.group.name == group_of(node)) {
                own.tests.push(Test { points: test.points.or(Some(0.0)), ..test });
            }
        }
        subtasks::add(&mut self.draft, found);
    }

    fn gives_scores(&self) -> bool {
        let sources =
            all(self.xml, "checker").chain(all(self.xml, "interactor")).filter_map(source_of);
        sources
            .map(|name| self.source.peek(name))
            .any(|it| it.contains("quitp(") || it.contains("_pc("))
    }

    fn checker(&mut self) {
        let [checker, interactor] = ["checker", "interactor"].map(|tag| all(self.xml, tag).next());
        let standard = checker.and_then(|it| it.attribute("name")).filter(|_| interactor.is_none());
        let copies =
            checker.iter().flat_map(|it| all(*it, "copy")).filter_map(|it| it.attribute("path"));
        copies.for_each(|name| drop(self.source.take(name)));
        if let Some((_, mode, ignores_case)) = COMPARISONS.iter().find(|it| Some(it.0) == standard)
        {
            self.draft.set("check", "mode", *mode);
            if *ignores_case {
                self.draft.set("check", "ignore_case", true);
            }
            return;
        }
        for (node, stem) in [(checker, "checker"), (interactor, "interactor")] {
            let Some(name) = node.and_then(source_of) else { continue };
            if let Some(new) = self.tool(&name, stem) {
                self.draft.set("check", "program", new);
                self.draft.set("check", "protocol", "testlib");
                if node == interactor {
                    self.draft.set("check", "interactive", true);
                }
            }
        }
        if self.gives_scores() {
            let loss = "the checker gives points on Polygon's scale; make its `quitp` give a share \
                        of the case from 0 to 1, or such a program gets JE";
            self.draft.losses.push(loss.into());
        }
    }

    /// Copies a checker, an interactor or a validator, with the headers that it may include.
    fn tool(&mut self, name: &Path, stem: &str) -> Option<String> {
        let Self { source, languages, draft, .. } = self;
        let new = languages.of(name).and_then(|_| subtasks::add_program(draft, source, name, stem));
        if new.is_none() {
            draft
                .losses
                .push(format!("the {stem} {} is absent, or in no known language", name.display()));
        }
        let headers =
            source.files.iter().filter(|it| it.parent() == name.parent() && new.is_some());
        subtasks::add_headers(draft, source, languages, headers, "");
        new
    }

    fn programs(&mut self) {
        let validators = Vec::from_iter(all(self.xml, "validator").filter_map(source_of));
        validators.iter().take(1).for_each(|name| drop(self.tool(name, "validator")));
        let further = validators
            .iter()
            .skip(1)
            .map(|it| format!("the validator {} is not imported", it.display()));
        self.draft.losses.extend(further);
        let is_grader = |file: &Node<'_, '_>| {
            all(*file, "asset").any(|it| it.attribute("name") == Some("solution"))
        };
        let graders = all(self.xml, "resources").flat_map(|it| all(it, "file")).filter(is_grader);
        let graders =
            Vec::from_iter(graders.filter_map(|it| it.attribute("path").map(PathBuf::from)));
        subtasks::add_graders(&mut self.draft, self.source, self.languages, &graders);
        for solution in all(self.xml, "solution") {
            let Some(name) = source_of(solution).filter(|it| self.languages.of(it).is_some())
            else {
                continue;
            };
            let (tag, own) =
                (solution.attribute("tag"), name.file_stem().unwrap_or_default().display());
            let stem = match tag {
                Some("main") => "reference".into(),
                _ if own.to_string().eq_ignore_ascii_case("reference") => "other-reference".into(),
                _ => own.to_string(),
            };
            let new = subtasks::add_program(
                &mut self.draft,
                self.source,
                &name,
                &format!("solutions/{stem}"),
            );
            if let Some((new, (_, verdict))) = new.zip(VERDICTS.iter().find(|it| Some(it.0) == tag))
            {
                self.draft.set("solutions", &disk::name_of(new.as_ref()), *verdict);
            }
        }
    }

    /// The statement stays in LaTeX, which is near enough to Markdown to be edited into it.
    fn statement(&mut self) {
        let names = all(self.xml, "name")
            .filter_map(|it| it.attribute("language").zip(it.attribute("value")));
        let Some((language, title)) = names.min_by_key(|(language, _)| *language != "english")
        else {
            return;
        };
        let sections = SECTIONS.iter().filter_map(|(name, heading)| {
            let text = self.source.peek(format!("statement-sections/{language}/{name}.tex"));
            (!text.trim().is_empty())
                .then(|| format!("{heading}{}", text.trim().replace("\r\n", "\n")))
        });
        self.draft.statement =
            Some(Vec::from_iter(sections).join("\n\n")).filter(|it| !it.is_empty());
        self.draft.title = Some(title.into());
    }
}

/// Fills in a pattern such as `tests/%02d`.
fn numbered(pattern: &str, number: usize) -> PathBuf {
    let (before, rest) = pattern.split_once('%').unwrap_or((pattern, ""));
    let (width, after) = rest.split_once('d').unwrap_or_default();
    let width = usize::from(width.parse::<u8>().unwrap_or(0));
    format!("{before}{number:0width$}{after}").into()
}
