//! Finds the cases below `cases/`: inputs with their expected outputs, and those in a `cases.toml`.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::given::{Base, KeptFiles, check_size, lies_in};
use super::groups::is_hidden;
use super::listed::CaseList;
use crate::error::{Error, Result};
use crate::load::spec::GroupSpec;
use crate::model::{Case, CaseFile, Check, GroupId, Start, Test};
use crate::units::MIB;
use crate::{archive, disk, layout, text};

const MAX_CASES: usize = 200_000;

/// The files that share one name.
#[derive(Default)]
struct Files {
    inputs: Vec<PathBuf>,
    expected: Vec<PathBuf>,
    args: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

/// All that lies below `cases/`.
#[derive(Default)]
struct Gathered {
    /// These go by the name of their case.
    files: BTreeMap<String, Files>,
    /// Each `cases.toml`, after its folder as the start of a case's name.
    lists: Vec<(String, PathBuf)>,
}

/// The search for one problem's cases.
pub struct Discovery<'a> {
    pub problem: &'a Path,
    pub template: &'a Test,
    pub groups: &'a [GroupSpec],
    pub allows_missing_answers: bool,
}

impl Discovery<'_> {
    /// The cases in order, each made from the template and not yet in its group.
    pub fn cases(&self) -> Result<(Vec<Case>, KeptFiles)> {
        let folder = self.problem.join("cases");
        let Gathered { mut files, lists } = gather(&folder)?;
        let (mut cases, mut errors, mut read) = (Vec::new(), Vec::new(), Vec::new());
        for (prefix, path) in &lists {
            read.push(self.listed(prefix, path, &mut files, &mut cases));
        }
        let mut read = Error::collect(read.into_iter())?;
        // A file that a listed case uses is no case of its own, though it be called `big.in`.
        let used: HashSet<_> =
            cases.iter().flat_map(|it| it.test.paths().map(Path::to_owned)).collect();
        files.retain(|_, it| {
            [&it.inputs, &it.expected, &it.args].into_iter().flatten().any(|it| !used.contains(it))
        });
        for (name, own) in files {
            cases.extend(self.unlisted(name, own).map_err(|error| errors.push(error)));
        }
        let swept_up = read.iter().flat_map(|list| &list.swept_up).map(|(file, _)| file);
        let kept = KeptFiles::of(&cases, self.template.run.files.len(), swept_up);
        for list in &mut read {
            let mut swept_up = std::mem::take(&mut list.swept_up).into_iter();
            let fault = swept_up.find_map(|(file, span)| Some((kept.check(&file).err()?, span)));
            if let Some(((message, hint), span)) = fault {
                list.file.fault_at(span, message, &hint);
            }
        }
        // What a faulty list would have used looks abandoned.
        let faults: Vec<_> = read.into_iter().flat_map(|list| list.file.errors).collect();
        Error::all(faults).and(Error::all(errors))?;
        if cases.len() > MAX_CASES {
            return Err(too_many(&folder));
        }
        // The sort is stable, so the cases that a list alone makes stay in its order.
        let place = |case: &Case| match (&case.test.listed, case.test.run.input.path()) {
            (Some(_), input)
                if input.is_none_or(|it| !it.with_extension("").ends_with(&case.name)) =>
            {
                format!("{}{}", case.name.trim_end_matches(|c| c != '/'), char::MAX)
            }
            _ => case.name.clone(),
        };
        let mut cases: Vec<_> = cases.into_iter().map(|case| (place(&case), case)).collect();
        cases.sort_by(|(a_place, a), (b_place, b)| {
            b.is_sample().cmp(&a.is_sample()).then_with(|| text::natural_order(a_place, b_place))
        });
        Ok((cases.into_iter().map(|(_, case)| case).collect(), kept))
    }

    /// Adds the cases of the list at `path`. Each takes out of `files` those with its name.
    fn listed<'a>(
        &'a self,
        prefix: &str,
        path: &'a Path,
        files: &mut BTreeMap<String, Files>,
        cases: &mut Vec<Case>,
    ) -> Result<CaseList<'a>> {
        let (mut list, specs) = CaseList::read(path, self.problem, self.allows_missing_answers)?;
        let mut names = HashSet::new();
        for (index, written) in specs.iter().enumerate() {
            let (spec, span) = (written.get_ref(), written.span());
            let name = format!("{prefix}{}", list.name(index, spec));
            if !names.insert(name.clone()) {
                list.file.fault_at(
                    span,
                    format!("there are two cases `{name}`"),
                    "give each a `name` of its own",
                );
                continue;
            }
            let own = files.remove(&name).unwrap_or_default();
            let mut case = Case { hint: spec.hint.clone(), ..self.of_files(name, own)? };
            list.apply(index, spec, &mut case);
            let expect = &mut case.test.expect;
            let is_compared = expect.answer.is_some()
                || expect.check.interactor().is_some()
                || matches!(expect.check, Check::Search(_));
            if !is_compared && (!expect.is_just_answer() || spec.returns.is_some()) {
                (expect.check, expect.output_file) = (Check::Unchecked, None);
            } else if !is_compared && !self.allows_missing_answers {
                let key = if case.test.is_call() { "returns" } else { "stdout" };
                let hint =
                    format!("add `{key}`, or have `judge answers` write it from the reference");
                list.file.fault_at(span.clone(), "this case expects nothing", &hint);
            }
            if let Some(secret) = case.test.paths().find(|path| self.is_kept_from(&case, path)) {
                let message = format!("this case would show {}", text::path(secret));
                list.file.fault_at(
                    span,
                    message,
                    "use no solution, and a hidden file only in a hidden case",
                );
            }
            cases.push(case);
        }
        Ok(list)
    }

    fn is_kept_from(&self, case: &Case, path: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
        let (folder, file) = (real(&self.problem.join("cases")), real(path));
        let hidden = |name: &Path| is_hidden(&name.to_string_lossy(), self.groups);
        lies_in(self.problem, &["solutions"], path)
            || (!case.hidden && file.strip_prefix(folder).is_ok_and(hidden))
    }

    fn unlisted(&self, name: String, files: Files) -> Result<Case> {
        if let Some(orphan) =
            files.expected.iter().chain(&files.args).min().filter(|_| files.inputs.is_empty())
        {
            let wanted = text::path(&orphan.with_extension("in"));
            return Err(Error::about(orphan, "has no input")
                .hint(format!("add {wanted} (it may be empty), or remove this file")));
        }
        let mut case = self.of_files(name, files)?;
        let expect = &case.test.expect;
        if expect.answer.is_none()
            && expect.check.interactor().is_none()
            && !self.allows_missing_answers
        {
            let wanted = text::path(&case.input_path().with_extension("out"));
            return Err(Error::about(case.input_path(), "has no expected output").hint(format!(
                "add {wanted}, or have `judge answers` write it from the reference"
            )));
        }
        if case.test.run.files != self.template.run.files {
            case.test.run.start = Start::ByName;
        }
        Ok(case)
    }

    fn of_files(&self, name: String, mut files: Files) -> Result<Case> {
        for same in [&mut files.inputs, &mut files.expected, &mut files.args, &mut files.folders] {
            same.sort();
            if let [a, b, ..] = &same[..] {
                return Err(same_part(a, b));
            }
        }
        let input = files.inputs.pop().map(CaseFile::OnDisk).unwrap_or_default();
        let mut test = self.template.with_files(input, files.expected.pop().map(CaseFile::OnDisk));
        test.run.args = files.args.pop().map(|it| read_args(&it)).transpose()?.unwrap_or_default();
        if let Some(folder) = &files.folders.pop() {
            let given = Base { problem: self.problem, folder }.below(folder, folder, |_| true);
            let added = given.and_then(|given| {
                test.run.files.extend(given);
                check_size(&test.run.files)
            });
            added.map_err(|(cause, hint)| {
                Error::about(folder, "cannot be used").cause(cause).hint(hint)
            })?;
        }
        let hidden = is_hidden(&name, self.groups);
        Ok(Case { name, group: GroupId::ROOT, hidden, hint: None, test })
    }
}

fn gather(folder: &Path) -> Result<Gathered> {
    let mut gathered = Gathered::default();
    if !folder.exists() {
        return Ok(gathered);
    }
    let is_clutter = |name: &str| name.starts_with('.') || name == "__MACOSX";
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
    let mut walk = walk.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy()));
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|error| Error::walk(&error, folder))?;
        let below = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let below = below.iter().map(archive::file_name).collect::<Vec<_>>().join("/");
        let Some((name, extension)) = below.rsplit_once('.') else { continue };
        let extension = extension.to_ascii_lowercase();
        if entry.file_type().is_dir() {
            if extension == layout::FILES && has_owner(entry.path()) {
                walk.skip_current_dir();
                gathered.files.entry(name.to_owned()).or_default().folders.push(entry.into_path());
            }
            continue;
        }
        let prefix = below.trim_end_matches(|c| c != '/');
        if layout::is_case_list(&below[prefix.len()..]) {
            if let Some((_, other)) = gathered.lists.iter().find(|(known, _)| known == prefix) {
                return Err(same_part(other, entry.path()));
            }
            gathered.lists.push((prefix.to_owned(), entry.into_path()));
            continue;
        }
        if extension == "txt"
            && name.rsplit_once('.').is_some_and(|(_, inner)| layout::is_case_file(inner))
        {
            return Err(Error::about(entry.path(), "has `.txt` after its ending")
                .hint(format!("rename it to {name}; some editors add `.txt` unasked")));
        }
        if !layout::is_case_file(&extension) {
            continue;
        }
        if !entry.file_type().is_file() {
            let error = Error::about(entry.path(), "is not a regular file");
            return Err(error.hint("replace it with one"));
        }
        let files = gathered.files.entry(name.to_owned()).or_default();
        match extension.as_str() {
            layout::INPUT => files.inputs.push(entry.into_path()),
            layout::ARGUMENTS => files.args.push(entry.into_path()),
            _ => files.expected.push(entry.into_path()),
        }
        if gathered.files.len() > MAX_CASES {
            return Err(too_many(folder));
        }
    }
    gathered.lists.sort();
    Ok(gathered)
}

/// Whether the folder `NAME.files` may be a case's. Any other is a folder of cases like the rest.
fn has_owner(folder: &Path) -> bool {
    let beside = || disk::list(folder.parent().unwrap_or(folder)).unwrap_or_default();
    ["in", "IN"].iter().any(|extension| folder.with_extension(extension).is_file())
        || beside().iter().any(|path| layout::is_case_list(&disk::name_of(path)))
}

fn same_part(a: &Path, b: &Path) -> Error {
    let (a, b) = (text::path(a), text::path(b));
    Error::new(format!("{a} and {b} are the same part of one case")).hint("keep one of them")
}

fn too_many(folder: &Path) -> Error {
    Error::about(folder, format!("holds more than {MAX_CASES} cases"))
        .hint("put several queries in each case, or split the problem")
}

fn read_args(path: &Path) -> Result<Vec<String>> {
    let written = text::read(path, MIB)?.replace("\r\n", "\n");
    shlex::split(&written).filter(|_| !written.contains('\0')).ok_or_else(|| {
        Error::about(path, "is not a list of arguments")
            .hint("quote them as in a shell, and close every quote")
    })
}
