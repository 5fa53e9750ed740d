//! Finds the program of a problem that says which files it wants, or how they are built.
//!
//! What is judged is what the problem asks for. Anything else is only tried to see whether a person
//! should look, so it can hold back a score and never give one.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::answers::{self, Question};
use super::candidate::{Candidate, MAKEFILES, Reading, Way};
use super::file_type::is_makefile;
use super::flattened::with_crate_folders;
use super::matching::{Alternatives, Match};
use super::names::{ProblemIds, extension, is_generic, is_starter, problem_for, stem};
use super::pattern::Pattern;
use super::program::{Program, ProgramKind, SourceFile, Workdir};
use super::rules::Rule;
use super::selection::{Search, Selection};
use super::source_tree::SourceTree;
use super::wanted_readings::{Namer, Renamed, with_data};
use super::{absolute_paths, class_names, forms, windows_text};
use crate::language::{Languages, cargo};
use crate::units::MIB;
use crate::{disk, text};

/// How many other copies of the files, or other files in the place of one, are tried.
const MAX_RIVALS: usize = 8;
/// How many ways to put a student's source in the place of an untouched one are tried.
const MAX_STAND_INS: usize = 24;
/// Among how many copies those are chosen.
const MAX_COPIES: usize = 200;
/// How many of a program's sources are read for the files that they name.
const MAX_READ: usize = 50;

/// What one problem wants of a submission.
#[derive(Debug, Clone)]
pub struct Wanted {
    pub problem: String,
    /// Without any, a problem that has a build takes the whole submission.
    pub patterns: Vec<Pattern>,
    /// Where there are any, it wants a file with the output for each, or else any program.
    pub questions: Vec<Question>,
    /// Where the spec names no files, each of these will do for `patterns`, with all that it imports.
    pub forms: Vec<Vec<Pattern>>,
    /// Whether the problem's own command builds the files.
    pub has_build: bool,
    pub languages: Languages,
    /// The names of the files that the problem adds.
    pub given: Vec<PathBuf>,
    /// The sources and objects that the problem's build names, and that it does not add.
    pub built: Vec<PathBuf>,
    /// The text of the problem's commands and Makefiles.
    pub build_text: String,
}

/// What names give for a problem, and what else may be tried.
pub(super) type Found = (Match, Alternatives);

impl Wanted {
    /// The program among `files`. `guessed` is what would be found if the problem said nothing, and
    /// `course` has the ids of all the problems.
    pub fn find(&self, files: &[SourceFile], course: &[&str], guessed: Found) -> Found {
        if !self.questions.is_empty() {
            return answers::find(files, &self.questions, (&self.problem, course), guessed);
        }
        let Alternatives { mut untried, dependencies, named, unused, .. } = guessed.1.clone();
        let (found, mut all) = match self.forms.len() {
            0 | 1 => self.find_in_form(files, course, guessed),
            _ => self.find_in_any_form(files, course, guessed),
        };
        // What could not be tried stays in doubt, unless it is one of the files that are wanted.
        let taken =
            Vec::from_iter(all.named.iter().flat_map(|it| it.program().files().into_owned()));
        untried.retain(|it| {
            let path = it.document.as_ref().map(|it| &it.path).or(it.unbuildable.as_ref());
            taken.iter().all(|file| Some(&file.path) != path)
                && all.untried.iter().all(|known| known.reason != it.reason)
        });
        all.untried.append(&mut untried);
        let firsts = self.forms.iter().filter_map(|form| form.first());
        let names = Vec::from_iter(self.patterns.iter().chain(firsts).filter_map(Pattern::literal));
        let candidates = all.named.iter().chain(&all.doubtful).filter(|_| !self.has_build);
        all.doubtful.extend(class_names::renamed(candidates, &names, &self.languages));
        let guessed = [&named[..], &unused].concat().into();
        (found, Alternatives { dependencies, guessed, ..all })
    }

    /// Those of a program's `files` in which a student's work may lie: its code and its Makefiles,
    /// the files that those name, and any that the problem asks for. None is one that it replaces.
    pub fn work_among(&self, files: &[SourceFile]) -> Vec<SourceFile> {
        let is_built = |it: &&SourceFile| self.languages.is_code(&it.name) || is_makefile(&it.name);
        let texts = LazyCell::new(|| {
            let built = files.iter().filter(is_built).take(MAX_READ);
            let texts = built.filter_map(|it| text::read(&it.path, MIB).ok());
            Vec::from_iter(texts.chain([self.build_text.clone()]))
        });
        let is_asked_for = |name: &Path| {
            self.forms.is_empty()
                && self.patterns.iter().any(|it| it.ending().is_some() && it.is_like(name))
        };
        let is_named = |name: &Path| texts.iter().any(|it| it.contains(&*disk::name_of(name)));
        let is_work = |it: &&SourceFile| {
            !self.given.contains(&it.name)
                && (is_built(it) || is_asked_for(&it.name) || is_named(&it.name))
        };
        files.iter().filter(is_work).cloned().collect()
    }

    /// The program of the `untouched` files, with each of `own` in the place of each source that has
    /// its ending.
    pub fn stand_ins(&self, untouched: &[SourceFile], own: &[&SourceFile]) -> Vec<Candidate> {
        let is_place =
            |it: &&SourceFile| self.languages.is_code(&it.name) && !self.given.contains(&it.name);
        let places = untouched.iter().filter(is_place);
        let pairs = places.flat_map(|place| own.iter().map(move |file| (&place.name, *file)));
        let mut pairs =
            Vec::from_iter(pairs.filter(|(name, file)| extension(name) == extension(&file.name)));
        pairs.sort_by_cached_key(|(name, file)| !stem(&file.name).contains(&stem(name)));
        let whole = Selection { files: untouched.into(), ..Selection::default() };
        let each = pairs.into_iter().take(MAX_STAND_INS).map(|(name, file)| whole.with(name, file));
        each.filter_map(|it| self.candidate(&it, Way::OtherVersion)).collect()
    }

    fn find_in_any_form(&self, files: &[SourceFile], course: &[&str], guessed: Found) -> Found {
        let files = &with_crate_folders(&forms::without_tests(files), false);
        let guess = guessed.1.clone();
        let guesses = [guessed]
            .into_iter()
            .chain(std::iter::repeat_with(|| (Match::Missing, Default::default())));
        let each = self.each_form().zip(guesses);
        let found = each.map(|(form, guessed)| form.find_in_form(files, course, guessed));
        let names = Vec::from_iter(self.forms.iter().filter_map(|form| form.first()?.literal()));
        forms::with_guesses(
            forms::best(found.collect(), files),
            &guess,
            &names,
            files,
            &self.languages,
        )
    }

    fn each_form(&self) -> impl Iterator<Item = Self> {
        self.forms.iter().map(|form| Self {
            patterns: form.clone(),
            forms: vec![form.clone()],
            ..self.clone()
        })
    }

    fn find_in_form(&self, files: &[SourceFile], course: &[&str], guessed: Found) -> Found {
        let files = &*self.with_plain_makefiles(files);
        let ids = [&*self.problem].into_iter();
        let ids =
            ProblemIds::new(ids.chain(course.iter().copied().filter(|it| *it != self.problem)));
        let search = Search { files, ids, patterns: &self.patterns, languages: &self.languages };
        let (mut own, mut others): (Vec<_>, Vec<_>) =
            search.selections().into_iter().partition(|it| it.missing.is_empty() && !it.is_foreign);
        own.retain(|it| self.kind(&it.files).is_some());
        let complete = |it: Selection| match self.forms.is_empty() {
            true => it,
            false => forms::with_imports(&it, files, &self.languages),
        };
        let own: Vec<_> = own.into_iter().take(MAX_COPIES).map(complete).collect();
        let Some(first) = own.first() else {
            others.truncate(MAX_RIVALS);
            return self.missing(&search, &others, guessed);
        };
        let may_be_work =
            |it: &&Selection| !it.is_auxiliary || first.is_auxiliary || is_starter(&it.root);
        let copies = own[1..].iter().filter(may_be_work).cloned();
        // A form may find some of the same files again from a folder further down.
        let is_new = |file: &SourceFile| first.files.iter().all(|it| it.path != file.path);
        let copies = copies.filter(|it| self.forms.is_empty() || it.files.iter().any(is_new));
        let rivals = search.versions(first).into_iter().chain(self.renamed(first)).chain(copies);
        let mut seen = HashSet::from([first.content()]);
        let mut is_new = |it: &Selection| seen.insert(it.content());
        let mut rivals = Vec::from_iter(rivals.filter(&mut is_new).take(MAX_RIVALS));
        // A form has the guessed programs for this.
        let renamed = search.with_renamed_work(first).into_iter().filter(|_| self.forms.is_empty());
        rivals.extend(renamed.filter(is_new).take(MAX_RIVALS));
        let doubtful =
            rivals.iter().filter_map(|it| self.candidate(it, Way::OtherVersion)).collect();
        let mut named = Vec::from_iter(self.candidate(first, Way::Plain));
        // A form has the guessed readings.
        for own in named.iter_mut().filter(|_| self.forms.is_empty()) {
            own.readings.extend(self.rearranged(first, own));
            let guesses = || guessed.1.named.iter().chain(&*guessed.1.unused);
            let more = own.readings.iter().flat_map(|it| with_data(it, guesses(), &self.languages));
            own.readings.extend(Vec::from_iter(more));
            let more =
                own.readings.iter().filter_map(|it| windows_text::converted(it, &self.languages));
            own.readings.extend(Vec::from_iter(more));
        }
        let is_left_out = |file: &&SourceFile| {
            search.is_code(&file.name)
                && self.forms.is_empty()
                && !self.given.iter().any(|it| file.name.ends_with(it))
                && first.files.iter().all(|it| it.path != file.path)
        };
        let beside = files.iter().filter(|it| it.name.starts_with(&first.root));
        let left_out = beside.filter(is_left_out).filter(|it| !search.is_foreign(&it.name));
        let alternatives = Alternatives {
            rule: Some(Rule::Submit),
            left_out: left_out.map(|it| it.name.clone()).collect(),
            named,
            doubtful,
            ..Alternatives::default()
        };
        (Match::Found(alternatives.named[0].program().clone()), alternatives)
    }

    /// `files`, with `Makefile.txt` or `cmakelists.txt` under the name by which the build's tools
    /// read it, where no other file has that.
    fn with_plain_makefiles(&self, files: &[SourceFile]) -> Vec<SourceFile> {
        let (mut files, mut taken) = (files.to_vec(), HashSet::new());
        taken.extend(files.iter().map(|it| it.name.clone()));
        let is_wanted = |name: &Path| {
            self.patterns.iter().filter_map(Pattern::literal).any(|it| name.ends_with(it))
        };
        for file in files.iter_mut().filter(|it| self.has_build && !is_wanted(&it.name)) {
            let names: &[_] =
                match disk::name_of(&file.name).to_lowercase().trim_end_matches(".txt") {
                    "makefile" => &MAKEFILES,
                    "cmakelists" => &["CMakeLists.txt"],
                    _ => continue,
                };
            let mut names = names.iter().map(|it| file.name.with_file_name(it));
            if names.clone().all(|it| !taken.contains(&it)) {
                file.name = names.next_back().unwrap_or_default();
                taken.insert(file.name.clone());
            }
        }
        files
    }

    /// The readings of a `project` with the names and the folders that its build has for its files.
    fn rearranged(&self, project: &Selection, own: &Candidate) -> Vec<Reading> {
        if !self.patterns.is_empty() {
            return Vec::new();
        }
        let namer = Namer { named: &self.build_text, languages: &self.languages };
        let unsigned = namer.unsigned(&project.files).into_iter();
        let mut all = Vec::from_iter(unsigned.map(|it| (self.with_plain_makefiles(&it.0), it.1)));
        let in_folders = |(files, change): &Renamed| {
            let (files, more) = namer.in_folders(files, &own.path)?;
            Some((files, format!("{change}, {more}")))
        };
        let moved = Vec::from_iter(all.iter().filter_map(in_folders));
        all.extend(namer.in_folders(&project.files, &own.path).into_iter().chain(moved));
        let read = |(files, change): Renamed| {
            let change = Some(format!("`{}` ({change})", own.name.display()));
            self.candidate(&Selection { files, change, ..Selection::default() }, Way::Whole)
        };
        all.into_iter().filter_map(read).flat_map(|it| it.readings).collect()
    }

    /// The wanted files, where each is there with its owner's name on it.
    fn signed(&self, search: &Search<'_>) -> Vec<Selection> {
        let named = Vec::from_iter(self.patterns.iter().map(Pattern::to_string)).join(" ");
        let select = |(files, change): Renamed| {
            let all = Search { files: &files, ids: search.ids.clone(), ..*search }.selections();
            let whole = all.into_iter().find(|it| it.missing.is_empty() && !it.is_foreign)?;
            Some(Selection { change: Some(format!("the files {change}")), ..whole })
        };
        let namer = Namer { named: &named, languages: &self.languages };
        // One file is tried under any name.
        let is_needed = self.forms.is_empty() && self.patterns.len() > 1;
        let unsigned = if is_needed { namer.unsigned(search.files) } else { Vec::new() };
        unsigned.into_iter().filter_map(select).collect()
    }

    /// A project of one source, with that under the name that the problem's build has for it.
    fn renamed(&self, project: &Selection) -> Option<Selection> {
        let mut sources = project
            .files
            .iter()
            .filter(|it| self.languages.of(&it.name).is_some() && !self.given.contains(&it.name));
        let only =
            sources.next().filter(|_| self.patterns.is_empty() && sources.next().is_none())?;
        let mut renamed = project.with(&self.name_in_build(&only.name), only);
        renamed.files.retain(|file| file.name != only.name);
        Some(renamed).filter(|it| it.files.len() == project.files.len())
    }

    /// There is no program, but one of the `partial` selections or of the guesses may earn points.
    fn missing(&self, search: &Search<'_>, partial: &[Selection], (found, guess): Found) -> Found {
        let nothing = Selection::lacking(&self.patterns);
        let best = partial.iter().find(|it| !it.is_foreign).unwrap_or(&nothing);
        let stand_ins = search.with_stand_ins(best).into_iter().take(MAX_RIVALS);
        let tried = self.signed(search).into_iter().chain(stand_ins).chain(partial.to_vec());
        let mut doubtful: Vec<_> =
            tried.filter_map(|it| self.candidate(&it, Way::OtherVersion)).collect();
        let guesses = guess.named.iter().chain(&*guess.unused).chain(&guess.doubtful);
        // No ready-made program stands in for the sources.
        let guesses = guesses.filter(|it| it.program().language().is_some());
        doubtful.extend(guesses.map(Candidate::as_rival));
        let wanted = text::list(best.missing.iter().map(|name| format!("`{name}`")));
        let sources = search.files.iter().filter(|it| search.is_code(&it.name));
        let sources = sources.filter(|file| best.files.iter().all(|it| it.path != file.path));
        let held = text::list(sources.map(|it| it.name.display()));
        let why_missing = match (wanted.is_empty(), held.is_empty()) {
            (true, _) => "there are no sources to build for this problem".to_owned(),
            (false, true) => format!("this problem wants {wanted}, which was not handed in"),
            (false, false) => format!("this problem wants {wanted}, and found only {held}"),
        };
        let found = match found {
            Match::Review(why) if doubtful.is_empty() => Match::Review(why),
            _ => Match::Missing,
        };
        let (untried, why_missing) = (guess.untried, Some(why_missing));
        (found, Alternatives { doubtful, untried, why_missing, ..Alternatives::default() })
    }

    /// `file` as the one file that is wanted, whatever it is called, if it can be that.
    pub fn take_as_only(&self, file: &SourceFile) -> Option<Found> {
        let own = Path::new(file.name.file_name()?);
        let name = match &self.patterns[..] {
            _ if !self.forms.is_empty() => {
                self.forms.iter().find_map(|form| form.first()?.name_for(own))?
            }
            [only] => only.name_for(own)?,
            [] => self.languages.of(own).map(|_| self.name_in_build(own))?,
            _ => return None,
        };
        let files = vec![SourceFile { name, path: file.path.clone() }];
        let candidate = self.candidate(&Selection { files, ..Selection::default() }, Way::Plain)?;
        let found = Match::Found(candidate.program().clone());
        let rule = Some(Rule::Submit);
        Some((found, Alternatives { rule, named: vec![candidate], ..Alternatives::default() }))
    }

    /// What the build calls the student's source, if it names just one.
    fn name_in_build(&self, own: &Path) -> PathBuf {
        let ending = own.extension().unwrap_or_default();
        let fits = |name: &&PathBuf| name.extension().is_some_and(|it| it == ending || it == "o");
        let names = self.built.iter().filter(fits).map(|name| name.with_extension(ending));
        match &Vec::from_iter(BTreeSet::from_iter(names))[..] {
            [only] => only.clone(),
            // The rules that make knows by itself build a program from the source of its name.
            [] => format!("{}.{}", self.problem, ending.display()).into(),
            _ => own.to_owned(),
        }
    }

    fn candidate(&self, selection: &Selection, way: Way) -> Option<Candidate> {
        let kind = self.kind(&selection.files)?;
        let main = match &kind {
            ProgramKind::Sources { main, .. } => {
                selection.files.iter().find(|it| it.name == *main)?
            }
            _ => selection.files.first()?,
        };
        // Where the top of a project is not evident, its build tells.
        let fallbacks = selection.root.ancestors().skip(1).filter(|_| self.patterns.is_empty());
        let fallbacks = fallbacks.take(2).map(|above| {
            kind.clone().under(selection.root.strip_prefix(above).unwrap_or(&selection.root))
        });
        let is_data = |file: &SourceFile| {
            !self.languages.iter().any(|it| it.is_code(&file.name))
                && !["", "md", "pdf"].contains(&&*extension(&file.name))
        };
        let needs_data = !self.has_build
            && matches!(kind, ProgramKind::Sources { .. })
            && selection.files.iter().any(is_data);
        let program = Program {
            fallbacks: fallbacks.collect(),
            workdir: needs_data.then(|| Workdir { folder: PathBuf::new(), as_module: false }),
            ..Program::new(text::path(&main.path), kind.clone())
        };
        let name = selection.root.join(&main.name);
        let mut description = selection.change.clone().unwrap_or(format!("`{}`", name.display()));
        if !selection.missing.is_empty() {
            description += &format!(" without {}", text::list(&selection.missing));
        }
        let mut readings = vec![Reading { program, way, description }];
        readings.extend(self.with_local_paths(&readings[0]));
        Some(Candidate::new(name, main.path.clone(), readings))
    }

    /// `reading` without the paths of its author's machine, if it has any.
    fn with_local_paths(&self, reading: &Reading) -> Option<Reading> {
        // A form has the guessed readings.
        if !self.forms.is_empty() {
            return None;
        }
        let files = reading.program.files();
        let tree = SourceTree::of(&files, &self.languages);
        let code = tree.all(|name| self.languages.iter().any(|it| it.is_code(name)));
        let (edits, changes): (Vec<_>, Vec<_>) =
            absolute_paths::edits(&tree, &code.into_iter().collect(), Path::new(""))
                .into_iter()
                .unzip();
        (!edits.is_empty()).then(|| Reading {
            program: Program { edits, ..reading.program.clone() },
            way: if reading.way == Way::Plain { Way::Whole } else { reading.way },
            description: format!("{} (with {})", reading.description, text::list(changes)),
        })
    }

    /// The program that `files` make, if they make one.
    fn kind(&self, files: &[SourceFile]) -> Option<ProgramKind> {
        if files.iter().any(|file| file.name == Path::new(cargo::MANIFEST)) {
            return Some(ProgramKind::Cargo { files: files.into(), bin: None });
        }
        let tree = SourceTree::of(files, &self.languages);
        let sources = files.iter().filter_map(|it| Some((&it.name, self.languages.of(&it.name)?)));
        let used = Vec::from_iter(sources.clone().map(|(_, language)| language));
        let start = sources.min_by_key(|(name, language)| {
            let is_named = is_generic(&stem(name)) || problem_for(name, &[&self.problem]).is_some();
            // A script beside compiled sources is more likely a test of them.
            let is_aside = language.is_script() && used.iter().any(|it| !it.is_script());
            let lacks_entry = !tree.has_entry(name);
            (is_aside, lacks_entry && !language.is_script(), !is_named, lacks_entry)
        });
        let header = || {
            let given = self.given.iter().filter_map(|name| self.languages.of(name));
            let mut languages = given.chain(self.languages.iter());
            languages.find_map(|it| Some((&files.iter().find(|f| it.is_header(&f.name))?.name, it)))
        };
        let Some((main, language)) = start.or_else(header) else {
            let can_build = self.has_build && !files.is_empty();
            return can_build.then(|| ProgramKind::Scripts { files: files.into() });
        };
        // The compiler of C++ takes C too.
        let wider = used.iter().find(|it| it.is_foreign_source(main)).unwrap_or(&language);
        let (language, main) = (wider.id.clone(), main.clone());
        Some(ProgramKind::Sources { language, main, files: files.into() })
    }
}

impl Selection {
    /// What is the same for two copies of the files.
    fn content(&self) -> Vec<(PathBuf, Option<blake3::Hash>)> {
        self.files.iter().map(|it| (it.name.clone(), disk::digest(&it.path).ok())).collect()
    }
}
