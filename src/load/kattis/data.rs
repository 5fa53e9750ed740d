//! The folder `data/`: its cases in order, and its groups with their settings as written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::files::{entries, files_below};
use super::metadata::{Package, Version};
use super::yaml::{self, Loose, fault};
use crate::check::Comparison;
use crate::disk::{digest, name_of};
use crate::error::{Error, Result};
use crate::layout::PROBLEM_YAML;
use crate::model::{AuthorProgram, Case, CaseFile, Check, GroupId, Test};
use crate::submission::Question;
use crate::text;
use crate::units::MIB;

/// The files that share a stem, by their extensions.
type Parts = BTreeMap<String, PathBuf>;
/// Among [`Parts`], this key stands for the folder that has the stem as its name.
const FOLDER: &str = "/";
pub const SETTINGS: [&str; 2] = ["test_group.yaml", "testdata.yaml"];

/// The keys of `testdata.yaml`, `test_group.yaml` and a case's own `NAME.yaml`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DataSettings {
    pub on_reject: Option<String>,
    pub grading: Option<Loose>,
    pub grader_flags: Option<Loose>,
    pub accept_score: Option<Loose>,
    pub reject_score: Option<Loose>,
    pub range: Option<Loose>,
    pub max_score: Option<Loose>,
    pub score_aggregation: Option<Loose>,
    pub require_pass: Option<Loose>,
    /// The drafts keep the three keys above in this map.
    pub scoring: Option<BTreeMap<String, Loose>>,
    args: Option<Loose>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<Loose>,
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<Loose>,
    full_feedback: Option<bool>,
    hint: Option<String>,
    #[serde(alias = "desc")]
    description: IgnoredAny,
    static_validation_score: IgnoredAny,
    static_validator_args: IgnoredAny,
    input_visualizer_args: IgnoredAny,
    output_visualizer_args: IgnoredAny,
}

impl DataSettings {
    /// The oldest packages keep a group's settings under `grading` in problem.yaml.
    fn from_problem_yaml(grading: &BTreeMap<String, Loose>) -> Self {
        Self {
            on_reject: grading.get("on_reject").and_then(Loose::text).map(str::to_owned),
            accept_score: grading.get("accept_score").cloned(),
            reject_score: grading.get("reject_score").cloned(),
            range: grading.get("range").cloned(),
            ..Self::default()
        }
    }

    pub fn is_graded_by_own(&self) -> bool {
        self.grading.as_ref().and_then(Loose::text) == Some("custom")
    }

    /// Whether any key of the legacy format's graders is set.
    pub fn has_grader_keys(&self) -> bool {
        let scores = [&self.grader_flags, &self.accept_score, &self.reject_score, &self.range];
        self.on_reject.is_some()
            || self.is_graded_by_own()
            || scores.into_iter().any(Option::is_some)
    }

    /// A key of the drafts' `scoring` map, which was once called `grading`.
    pub fn draft(&self, key: &str) -> Option<&Loose> {
        match (&self.scoring, &self.grading) {
            (Some(keys), _) | (_, Some(Loose::Map(keys))) => keys.get(key),
            _ => None,
        }
    }

    /// The arguments for the input validator at `path`.
    fn validator_args(&self, path: &Path) -> Vec<String> {
        let names = [path.file_name(), path.file_stem()].map(|name| name?.to_str());
        let args = match &self.input_validator_args {
            Some(Loose::Map(map)) if map.contains_key("flags") => {
                let is_meant = map.get("name").is_none_or(|name| names.contains(&name.text()));
                map.get("flags").filter(|_| is_meant)
            }
            Some(Loose::Map(map)) => names.into_iter().find_map(|name| map.get(name?)),
            args => args.as_ref(),
        };
        args.map(Loose::words).unwrap_or_default()
    }

    /// These settings, with each inherited key that they leave out taken from `above`.
    fn under(self, above: &Self) -> Self {
        let above = above.clone();
        Self {
            on_reject: self.on_reject.or(above.on_reject),
            grading: self.grading.or(above.grading.filter(|grading| grading.text().is_some())),
            grader_flags: self.grader_flags.or(above.grader_flags),
            accept_score: self.accept_score.or(above.accept_score),
            reject_score: self.reject_score.or(above.reject_score),
            range: self.range.or(above.range),
            args: self.args.or(above.args),
            input_validator_args: self.input_validator_args.or(above.input_validator_args),
            output_validator_args: self.output_validator_args.or(above.output_validator_args),
            full_feedback: self.full_feedback.or(above.full_feedback),
            ..self
        }
    }
}

/// A folder that is a group. The first is `data/` itself, and each comes after the one that holds it.
pub struct Folder {
    pub name: String,
    pub parent: Option<GroupId>,
    /// The file to name in an error about its settings.
    pub file: PathBuf,
    pub settings: DataSettings,
}

/// What `data/` holds, with what the rest of the package says about every case.
pub struct Data<'a> {
    package: &'a Package<'a>,
    /// Whether Kattis's default validator compares the outputs.
    default_validator: bool,
    validators: &'a [AuthorProgram],
    /// A folder's index is the id of its group.
    pub folders: Vec<Folder>,
    pub cases: Vec<Case>,
    /// An input that is no case is checked like the last case.
    pub template: Test,
    errors: Vec<Error>,
}

impl<'a> Data<'a> {
    pub fn read(
        package: &'a Package<'a>,
        default_validator: bool,
        validators: &'a [AuthorProgram],
    ) -> Result<Self> {
        if default_validator && let Err(what) = Comparison::kattis(&package.validator_flags()) {
            return Err(fault(&package.dir.join(PROBLEM_YAML), what, "correct validator_flags"));
        }
        let (folders, cases, template, errors) = Default::default();
        let mut data =
            Self { package, default_validator, validators, folders, cases, template, errors };
        let dir = package.dir.join("data");
        data.add_group(&dir, "", None)?;
        for name in ["sample", "secret"] {
            data.read_folder(&dir.join(name), name, GroupId::ROOT)?;
        }
        data.errors.dedup_by_key(|error| error.to_string());
        Error::all(std::mem::take(&mut data.errors)).map(|()| data)
    }

    /// A group inherits from its parent's settings, and the root from problem.yaml.
    fn add_group(&mut self, dir: &Path, name: &str, parent: Option<GroupId>) -> Result<()> {
        let defaults = self.package.metadata.grading.as_ref().map(DataSettings::from_problem_yaml);
        let defaults = defaults.unwrap_or_default();
        let above = parent.map_or(&defaults, |parent| &self.folders[parent.0].settings);
        let file = settings_in(dir).unwrap_or_else(|| dir.to_owned());
        let settings = yaml::read::<DataSettings>(&file, &self.package.constants)?.under(above);
        self.folders.push(Folder { name: name.to_owned(), parent, file, settings });
        Ok(())
    }

    fn read_folder(&mut self, dir: &Path, name: &str, mut group: GroupId) -> Result<()> {
        let (groups, cases) = (self.folders.len(), self.cases.len());
        let is_legacy = self.package.version == Version::Legacy;
        if group == GroupId::ROOT || is_legacy || settings_in(dir).is_some() {
            self.add_group(dir, name, Some(group))?;
            group = GroupId(groups);
        }
        let mut parts = BTreeMap::<String, Parts>::new();
        for path in entries(dir)? {
            let file = name_of(&path);
            let (stem, extension) = match file.rsplit_once('.') {
                Some((stem, "files")) => (stem, "files"),
                _ if path.is_dir() => (&*file, FOLDER),
                parts => parts.unwrap_or_default(),
            };
            parts.entry(stem.to_owned()).or_default().insert(extension.to_ascii_lowercase(), path);
        }
        for (stem, parts) in parts {
            let name = format!("{name}/{stem}");
            match self.read_case(&name, &parts, group) {
                Ok(case) => self.cases.extend(case),
                Err(error) => self.errors.push(error),
            }
            if let Some(inner) = parts.get(FOLDER) {
                self.read_folder(inner, &name, group)?;
            }
        }
        if self.cases.len() == cases {
            self.folders.truncate(groups);
        }
        Ok(())
    }

    fn read_case(&mut self, name: &str, parts: &Parts, group: GroupId) -> Result<Option<Case>> {
        let lacks = |path: &Path, extension| {
            let wanted = text::path(&path.with_extension(extension));
            Error::about(path, format!("has no .{extension} file beside it"))
                .hint(format!("add {wanted} (it may be empty), or remove this file"))
        };
        let input = match (parts.get("in"), parts.get("ans")) {
            (Some(input), None) if self.package.steered_kind().is_none() => {
                return Err(lacks(input, "ans"));
            }
            (None, Some(answer)) => return Err(lacks(answer, "in")),
            (Some(input), _) => input,
            (None, None) => return Ok(None),
        };
        let folder = &self.folders[group.0];
        let own = parts.get("yaml").filter(|path| !SETTINGS.contains(&&*name_of(path)));
        let settings = own.map(|path| yaml::read(path, &self.package.constants)).transpose()?;
        let settings = DataSettings::under(settings.unwrap_or_default(), &folder.settings);
        let words = |value: &Option<Loose>| value.as_ref().map(Loose::words).unwrap_or_default();
        let checker_args =
            [self.package.validator_flags(), words(&settings.output_validator_args)].concat();
        let comparison = self.default_validator.then(|| Comparison::kattis(&checker_args));
        let comparison = comparison.transpose().map_err(|what| {
            fault(own.unwrap_or(&folder.file), what, "correct the validator's arguments")
        })?;
        let hint = parts.get("hint").map(|path| text::read(path, MIB)).transpose()?;
        let files = parts.get("files").map(|dir| files_below(dir)).transpose()?;

        let template = &mut self.template;
        template.expect.check = comparison.map_or(Check::Unchecked, Check::Compare);
        template.expect.checker_args = checker_args;
        // A Checktestdata script takes no arguments.
        for AuthorProgram { path, .. } in
            self.validators.iter().filter(|it| it.exit_codes.is_none())
        {
            template.validator_args.insert(path.clone(), settings.validator_args(path));
        }
        let answer = parts.get("ans").cloned().map(CaseFile::OnDisk);
        let mut test = template.with_files(CaseFile::OnDisk(input.clone()), answer);
        (test.run.args, test.run.files) = (words(&settings.args), files.unwrap_or_default());
        [test.shown_output, test.shown_dialogue] =
            ["out", "interaction"].map(|it| parts.get(it).cloned().map(CaseFile::OnDisk));
        test.validator_args.values_mut().for_each(|args| args.extend_from_slice(&test.run.args));
        let is_sample = name.starts_with("sample/");
        let given = || digest(parts.get("ans").filter(|_| is_sample)?).ok();
        let question =
            || Question { case: name.to_owned(), is_optional: is_sample, given: given() };
        test.run.question = self.package.is("submit-answer").then(question);
        Ok(Some(Case {
            name: name.to_owned(),
            group,
            hidden: !settings.full_feedback.unwrap_or(is_sample),
            hint: settings.hint.or(hint).map(|hint| hint.trim().to_owned()),
            test,
        }))
    }
}

fn settings_in(dir: &Path) -> Option<PathBuf> {
    SETTINGS.iter().map(|name| dir.join(name)).find(|path| path.is_file())
}
