//! The folder `data/`: its cases in order, and its groups with their settings as written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::files::{entries, files_below, name_of};
use super::metadata::Format;
use super::yaml::{self, Loose, fault};
use super::{Constants, Extras};
use crate::check::Comparison;
use crate::error::{Error, Result};
use crate::problem::Case;
use crate::text;

const SETTINGS: [&str; 2] = ["test_group.yaml", "testdata.yaml"];

/// The keys of `testdata.yaml`, `test_group.yaml` and a case's own `NAME.yaml`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Written {
    pub on_reject: Option<String>,
    pub grading: Option<Loose>,
    pub grader_flags: Option<Loose>,
    pub accept_score: Option<Loose>,
    pub reject_score: Option<Loose>,
    pub range: Option<Loose>,
    pub max_score: Option<Loose>,
    pub score_aggregation: Option<Loose>,
    pub require_pass: Option<Loose>,
    /// The drafts' home for the three above.
    pub scoring: Option<BTreeMap<String, Loose>>,
    args: Option<Loose>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<Loose>,
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<Loose>,
    full_feedback: Option<bool>,
    hint: Option<String>,
    #[serde(rename = "description", alias = "desc")]
    _description: IgnoredAny,
    #[serde(rename = "static_validation_score")]
    _static_validation_score: IgnoredAny,
    #[serde(rename = "static_validator_args")]
    _static_validator_args: IgnoredAny,
    #[serde(rename = "input_visualizer_args")]
    _input_visualizer_args: IgnoredAny,
    #[serde(rename = "output_visualizer_args")]
    _output_visualizer_args: IgnoredAny,
}

impl Written {
    /// With the keys that are handed down taken from `above`, each by itself.
    fn under(self, above: &Self) -> Self {
        let above = above.clone();
        Self {
            on_reject: self.on_reject.or(above.on_reject),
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

/// A group. The first is `data/` itself, and each comes after the one that holds it.
pub struct Folder {
    pub name: String,
    pub parent: Option<usize>,
    pub file: PathBuf,
    pub written: Written,
}

pub struct Reader<'a> {
    pub format: Format,
    pub constants: &'a Constants,
    /// The problem's own `validator_flags`, which come before a group's.
    pub flags: Vec<String>,
    pub default_validator: bool,
    pub interactive: bool,
    pub found: Data,
}

#[derive(Default)]
pub struct Data {
    pub folders: Vec<Folder>,
    pub cases: Vec<Case>,
    errors: Vec<Error>,
}

impl Reader<'_> {
    /// Reads `data`, with `defaults` above its own settings.
    pub fn read(mut self, data: &Path, defaults: &Written) -> Result<Data> {
        self.add_group(data, "", None, defaults)?;
        for name in ["sample", "secret"] {
            self.folder(&data.join(name), name, 0)?;
        }
        let mut errors = std::mem::take(&mut self.found.errors);
        errors.dedup_by_key(|error| error.to_string());
        Error::all(errors).map(|()| self.found)
    }

    fn add_group(
        &mut self,
        dir: &Path,
        name: &str,
        parent: Option<usize>,
        above: &Written,
    ) -> Result<()> {
        let file = settings_in(dir).unwrap_or_else(|| dir.to_owned());
        let written = yaml::read::<Written>(&file, self.constants)?.under(above);
        self.found.folders.push(Folder { name: name.to_owned(), parent, file, written });
        Ok(())
    }

    fn folder(&mut self, dir: &Path, name: &str, mut group: usize) -> Result<()> {
        let (groups, cases) = (self.found.folders.len(), self.found.cases.len());
        if group == 0 || self.format == Format::Legacy || settings_in(dir).is_some() {
            let above = self.found.folders[group].written.clone();
            self.add_group(dir, name, Some(group), &above)?;
            group = groups;
        }
        let mut parts = BTreeMap::<String, BTreeMap<String, PathBuf>>::new();
        for path in entries(dir)? {
            let file = name_of(&path);
            let (stem, ending) = match file.rsplit_once('.') {
                Some((stem, "files")) => (stem, "files"),
                _ if path.is_dir() => (&*file, "/"),
                parts => parts.unwrap_or_default(),
            };
            parts.entry(stem.to_owned()).or_default().insert(ending.to_ascii_lowercase(), path);
        }
        for (stem, parts) in parts {
            let name = format!("{name}/{stem}");
            match self.case(&name, &parts, group) {
                Ok(case) => self.found.cases.extend(case),
                Err(error) => self.found.errors.push(error),
            }
            if let Some(inner) = parts.get("/") {
                self.folder(inner, &name, group)?;
            }
        }
        if self.found.cases.len() == cases {
            self.found.folders.truncate(groups);
        }
        Ok(())
    }

    fn case(
        &self,
        name: &str,
        parts: &BTreeMap<String, PathBuf>,
        group: usize,
    ) -> Result<Option<Case>> {
        let lacks = |path: &Path, ending| {
            let wanted = text::path(&path.with_extension(ending));
            Error::new(format!("{} has no .{ending} file beside it", text::path(path)))
                .hint(format!("add {wanted} (it may be empty), or remove this file"))
        };
        let input = match (parts.get("in"), parts.get("ans")) {
            (Some(input), None) if !self.interactive => return Err(lacks(input, "ans")),
            (None, Some(answer)) => return Err(lacks(answer, "in")),
            (Some(input), _) => input,
            (None, None) => return Ok(None),
        };
        let folder = &self.found.folders[group];
        let own = parts.get("yaml").filter(|path| !SETTINGS.contains(&&*name_of(path)));
        let written = own.map(|path| yaml::read::<Written>(path, self.constants)).transpose()?;
        let written = written.unwrap_or_default().under(&folder.written);
        let words = |value: &Option<Loose>| value.as_ref().map(Loose::words).unwrap_or_default();
        let checker_args = [self.flags.clone(), words(&written.output_validator_args)].concat();
        let comparison = self.default_validator.then(|| Comparison::kattis(&checker_args));
        let comparison = comparison.transpose().map_err(|what| {
            fault(own.unwrap_or(&folder.file), what, "correct the validator's arguments")
        })?;
        let hint = parts.get("hint").map(|path| text::read(path, crate::units::MIB)).transpose()?;
        let extras = Extras {
            comparison,
            checker_args,
            input_args: written.input_validator_args.clone(),
            files: parts.get("files").map(|dir| files_below(dir)).transpose()?.unwrap_or_default(),
            hint: written.hint.clone().or(hint).map(|hint| hint.trim().to_owned()),
        };
        Ok(Some(Case {
            name: name.to_owned(),
            input: input.clone(),
            expected: parts.get("ans").cloned(),
            args: words(&written.args),
            group,
            hidden: !written.full_feedback.unwrap_or(name.starts_with("sample/")),
            extras: Some(Arc::new(extras)),
        }))
    }
}

fn settings_in(dir: &Path) -> Option<PathBuf> {
    SETTINGS.iter().map(|name| dir.join(name)).find(|path| path.is_file())
}
