//! Turns another grader's tests into drafts of problems. Each format has a file of its own.

mod check50;
mod classroom;
mod cms;
mod coderunner;
mod commands;
mod data_files;
mod exercise;
mod ostep;
mod pairs;
mod polygon;
mod recognise;
mod regexes;
mod replay;
mod repository;
mod shell;
mod shell_test;
mod source;
mod subtasks;
mod suites;
mod unseen_files;
mod vpl;
mod vpl_cases;
mod workflow;

use std::path::{Path, PathBuf};

use super::draft::Draft;
use crate::archive::Scratch;
use crate::error::{At, Error, Result};
use crate::framework::Framework;
use crate::load::Settings;
use crate::{disk, text};
use source::Source;

const MAX_PROBLEMS: usize = 500;
const MAX_LABEL_CHARS: usize = 40;

/// A grader whose problems are known by one of their files.
struct Format {
    name: &'static str,
    /// Whether the file of this name is such a one.
    is_marker: fn(&Source, &Path) -> bool,
    /// Whether that file is of no use without those beside it.
    needs_folder: bool,
    /// Reads the problems of a marker, given the folder that they come from.
    read: fn(&Source, &Path, &Settings) -> Result<Vec<Draft>>,
}

/// The first format that a source has counts. A workflow goes before the JSON that it replaced.
static FORMATS: [Format; 8] = [
    Format {
        name: "Polygon",
        is_marker: polygon::is_marker,
        needs_folder: true,
        read: polygon::read,
    },
    Format { name: "CMS", is_marker: cms::is_marker, needs_folder: true, read: cms::read },
    Format {
        name: "GitHub Classroom",
        is_marker: workflow::is_marker,
        needs_folder: false,
        read: workflow::read,
    },
    Format {
        name: "Classroom",
        is_marker: classroom::is_marker,
        needs_folder: false,
        read: classroom::read,
    },
    Format { name: "VPL", is_marker: vpl::is_marker, needs_folder: false, read: vpl::read },
    Format {
        name: "check50",
        is_marker: check50::is_marker,
        needs_folder: false,
        read: check50::read,
    },
    Format { name: "OSTEP", is_marker: ostep::is_marker, needs_folder: true, read: ostep::read },
    Format {
        name: "CodeRunner",
        is_marker: coderunner::is_marker,
        needs_folder: false,
        read: coderunner::read,
    },
];

#[derive(Default)]
pub struct Imported {
    /// There is at least one.
    pub drafts: Vec<Draft>,
    pub format: Option<&'static str>,
    /// What concerns the source, and no one draft.
    pub warnings: Vec<String>,
    /// The drafts copy files from this unpacked archive.
    _scratch: Option<Scratch>,
}

impl From<Draft> for Imported {
    fn from(draft: Draft) -> Self {
        Self { drafts: vec![draft], ..Self::default() }
    }
}

/// The problems in `from`. If it holds several and one is called `id`, that is the only one.
pub fn read(from: &Path, id: &str, settings: &Settings) -> Result<Imported> {
    let mut imported = Imported::default();
    let (source, only) = open(from, &mut imported)?;
    let names = only.as_ref().map_or(&source.files[..], std::slice::from_ref);
    let mut formats = FORMATS.iter().map(|format| {
        (format, Vec::from_iter(names.iter().filter(|name| (format.is_marker)(&source, name))))
    });
    let mut drafts = Vec::new();
    if let Some((format, markers)) = formats.find(|(_, markers)| !markers.is_empty()) {
        imported.format = Some(format.name);
        for marker in &markers {
            let top = top_of(marker);
            let (source, name) = (source.below(top), marker.strip_prefix(top).unwrap_or(marker));
            let label = |mut draft: Draft| {
                let place = top.iter().rfind(|it| *it != "tests");
                let place = place.or(name.file_stem()).filter(|_| markers.len() > 1);
                let place = place.unwrap_or_default().display();
                draft.label = format!("{place} {}", draft.label).trim().into();
                draft
            };
            drafts.extend((format.read)(&source, name, settings)?.into_iter().map(label));
        }
    } else if let Some((name, draft)) = exercise::read(&source, id, settings)? {
        (imported.format, drafts) = (Some(name), vec![draft]);
    } else {
        drafts.push(pairs::read(&source, from)?);
    }
    if let Some(index) = drafts.iter().position(|draft| slug(&draft.label) == slug(id)) {
        drafts = vec![drafts.swap_remove(index)];
    }
    let (empty, drafts): (Vec<_>, Vec<_>) = drafts.into_iter().partition(Draft::is_empty);
    let why_not = |draft: &Draft| match &*draft.label {
        "" => draft.losses.join("\n"),
        label => format!("`{label}` is left out: {}", draft.losses.join("; ")),
    };
    if drafts.is_empty() {
        let error = Error::about(from, "has no test that can be imported")
            .hint("docs/importing.md says what each format brings");
        let causes = Vec::from_iter(empty.iter().map(why_not).filter(|it| !it.is_empty()));
        return Err(if causes.is_empty() { error } else { error.cause(causes.join("\n")) });
    }
    if drafts.len() > MAX_PROBLEMS {
        let error = Error::about(from, format!("holds more than {MAX_PROBLEMS} problems"));
        return Err(error.hint("import a part of it at a time"));
    }
    imported.warnings.extend(empty.iter().map(why_not));
    Ok(Imported { drafts, ..imported })
}

/// The unit tests in `from`, as they are.
pub fn read_tests(from: &Path, framework: &dyn Framework) -> Result<Imported> {
    let mut imported = Imported::default();
    let (source, _) = open(from, &mut imported)?;
    let draft = exercise::only_tests(&source, framework).ok_or_else(|| {
        Error::about(from, format!("holds no test file for {}", framework.about().id))
            .hint("give the folder of the tests, or that of a project with tests/")
    })?;
    Ok(Imported { drafts: vec![draft], ..imported })
}

/// The id of one problem among several.
pub fn id_for(id: &str, label: &str) -> String {
    format!("{id}-{}", slug(label)).trim_end_matches('-').to_owned()
}

fn slug(label: &str) -> String {
    let label = deunicode::deunicode(label);
    let words = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug = Vec::from_iter(words).join("-").to_lowercase();
    String::from_iter(slug.chars().take(MAX_LABEL_CHARS)).trim_end_matches('-').to_owned()
}

/// The source at `from`, and the marker if that is what `from` names.
fn open(from: &Path, imported: &mut Imported) -> Result<(Source, Option<PathBuf>)> {
    if std::fs::metadata(from).at("read", from)?.is_dir() {
        return Ok((Source::folder(from)?, None));
    }
    let whole = std::path::absolute(from).at("read", from)?;
    let top = top_of(&whole);
    let (beside, name) = (Source::empty(top)?, whole.strip_prefix(top).unwrap_or(from));
    if exercise::is_manifest(name) {
        return Ok((Source::folder(top)?, None));
    }
    if let Some(format) = FORMATS.iter().find(|format| (format.is_marker)(&beside, name)) {
        let has_folder = format.needs_folder || name.starts_with(".github");
        return Ok((if has_folder { Source::folder(top)? } else { beside }, Some(name.into())));
    }
    if !crate::archive::is_archive(Path::new(&disk::name_of(from)), from) {
        let formats = text::list(FORMATS.iter().map(|format| format.name));
        return Err(Error::about(from, "is neither an archive nor a grader's file")
            .hint(format!("give a folder of cases, or a file of {formats}")));
    }
    let (source, scratch) = Source::archive(from, &mut imported.warnings)?;
    imported._scratch = Some(scratch);
    Ok((source, None))
}

/// The folder that a marker speaks of: its repository, or else its own.
fn top_of(marker: &Path) -> &Path {
    let hidden = marker.ancestors().take(3).find(|folder| folder.ends_with(".github"));
    hidden.unwrap_or(marker).parent().unwrap_or(marker)
}
