//! The ways to take the wanted files out of a submission, from each folder that may be its top.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::candidate::MAKEFILES;
use super::file_type::is_plain_content;
use super::names::{
    Fit, ProblemIds, common_folder, extension, folder_of, is_starter, spells, stem,
    without_copy_mark,
};
use super::pattern::Pattern;
use super::program::SourceFile;
use super::source_tree::SourceTree;
use crate::language::{Languages, cargo};
use crate::units::MIB;
use crate::{archive, layout, text};

/// How many folders are tried as the top.
const MAX_ROOTS: usize = 200;
/// How many files are read to see which name they have for another.
const MAX_READ: usize = 200;
/// Besides a Makefile, these mark the top of a project.
const PROJECT_FILES: [&str; 5] =
    ["CMakeLists.txt", cargo::MANIFEST, "pom.xml", "go.mod", "meson.build"];
/// A folder of one of these names is a part of a project, and not its top.
const SOURCE_FOLDERS: [&str; 4] = ["src", "source", "include", "lib"];

/// The wanted files as one folder has them, under the names that the problem knows them by.
#[derive(Clone, Default)]
pub struct Selection {
    pub root: PathBuf,
    pub files: Vec<SourceFile>,
    /// The patterns whose files are absent.
    pub missing: Vec<String>,
    /// Whether it lies in a folder that is named for another problem.
    pub is_foreign: bool,
    /// Whether it has a test, an old copy or a handout.
    pub is_auxiliary: bool,
    /// Which file stands in for another, if one does.
    pub change: Option<String>,
}

impl Selection {
    pub fn lacking(patterns: &[Pattern]) -> Self {
        Self { missing: patterns.iter().map(Pattern::to_string).collect(), ..Self::default() }
    }

    /// The same, with `file` under the name `name`.
    pub fn with(&self, name: &Path, file: &SourceFile) -> Self {
        let mut other = self.clone();
        other.files.retain(|it| it.name != name);
        other.files.push(SourceFile { name: name.into(), path: file.path.clone() });
        other.missing.retain(|it| Path::new(it) != name);
        other.change = Some(format!("`{}` as `{}`", file.name.display(), name.display()));
        other
    }
}

/// One submission, as it is searched for one problem.
pub struct Search<'a> {
    pub files: &'a [SourceFile],
    /// The ids of the course's problems, with this one first.
    pub ids: ProblemIds,
    pub patterns: &'a [Pattern],
    pub languages: &'a Languages,
}

impl Search<'_> {
    /// Each folder's selection that has any file, the likeliest first.
    pub fn selections(&self) -> Vec<Selection> {
        if self.patterns.is_empty() {
            return self.projects();
        }
        let named: Vec<Vec<_>> = (self.patterns.iter())
            .map(|it| {
                self.files.iter().filter(|file| it.is_like(&file.name)).take(MAX_ROOTS).collect()
            })
            .collect();
        let has_code = self.files.iter().filter(|it| self.is_code(&it.name));
        let marked = has_code.chain(named.iter().flatten().copied());
        let roots = BTreeSet::from_iter(marked.flat_map(|it| it.name.ancestors().skip(1)));
        let mut roots = Vec::from_iter(roots);
        roots.sort_by_key(|root| root.iter().count());
        roots.truncate(MAX_ROOTS);
        let mut ranked: Vec<_> =
            roots.iter().filter_map(|root| self.select(root, &named)).collect();
        ranked.sort_by(|(a, _), (b, _)| a.cmp(b));
        let mut seen = BTreeSet::new();
        let paths = |it: &Selection| Vec::from_iter(it.files.iter().map(|it| it.path.clone()));
        ranked.into_iter().map(|it| it.1).filter(|it| seen.insert(paths(it))).collect()
    }

    /// What `root` has, with its rank. `named` has the files that are like each pattern.
    fn select(
        &self,
        root: &Path,
        named: &[Vec<&SourceFile>],
    ) -> Option<(impl Ord + use<>, Selection)> {
        let mut selection = Selection { root: root.into(), ..Selection::default() };
        let (mut taken, mut misplaced, mut unmatched) = (Vec::<&SourceFile>::new(), 0, 0);
        for (pattern, alike) in self.patterns.iter().zip(named) {
            let Some(name) = pattern.literal() else { continue };
            let meant = root.join(name);
            let is_elsewhere = |file: &SourceFile| {
                !folder_of(&file.name).as_os_str().eq_ignore_ascii_case(folder_of(&meant))
            };
            let free = alike.iter().filter(|it| !taken.contains(it));
            // An LMS or a browser gives the newest copy the highest number.
            let best = free.rev().min_by_key(|file| {
                let lesser = (self.is_foreign(&file.name), self.is_in_auxiliary(&file.name));
                let place = (!file.name.starts_with(root), file.name.iter().count());
                (is_elsewhere(file), lesser, place, file.name.file_name() != name.file_name())
            });
            match best {
                Some(file) => {
                    misplaced += usize::from(is_elsewhere(file));
                    selection.files.push(SourceFile { name: name.into(), path: file.path.clone() });
                    taken.push(file);
                }
                None => selection.missing.push(pattern.to_string()),
            }
        }
        let literals = taken.len();
        let mut names = BTreeSet::from_iter(selection.files.iter().map(|it| it.name.clone()));
        for pattern in self.patterns.iter().filter(|it| it.literal().is_none()) {
            let below = self.below(root).filter(|(name, _)| pattern.takes(name));
            let matched: Vec<_> = below.filter(|(_, file)| self.is_for_glob(root, file)).collect();
            unmatched += usize::from(matched.is_empty());
            selection
                .missing
                .extend((pattern.is_needed && matched.is_empty()).then(|| pattern.to_string()));
            for (name, file) in matched {
                if !taken[..literals].contains(&file) && names.insert(name.into()) {
                    selection.files.push(SourceFile { name: name.into(), path: file.path.clone() });
                    taken.push(file);
                }
            }
        }
        remove_copy_marks(&mut selection.files, literals);
        // A glob may take nothing, unless that leaves no code at all.
        if !selection.files.iter().any(|it| self.is_code(&it.name)) {
            let is_for_code = |it: &&Pattern| it.ending().is_some_and(|name| self.is_code(&name));
            let globs = self.patterns.iter().filter(|it| it.literal().is_none() && !it.is_needed);
            selection.missing.extend(globs.filter(is_for_code).map(Pattern::to_string));
        }
        let auxiliary =
            taken[..literals].iter().filter(|it| self.is_in_auxiliary(&it.name)).count()
                + usize::from(self.ids.is_auxiliary(root));
        selection.is_auxiliary = auxiliary > 0;
        selection.is_foreign = taken.iter().all(|it| self.is_foreign(&it.name));
        let is_packed = |it: &&&SourceFile| {
            folder_of(&it.name).iter().any(|it| archive::stem(&it.to_string_lossy()).is_some())
        };
        let fit = (selection.is_foreign, selection.missing.len(), auxiliary, misplaced, unmatched);
        let place = (
            self.problem_of(root) != Some(true),
            taken.iter().filter(is_packed).count() == taken.len(),
            taken.iter().map(|it| it.name.iter().count()).min()?,
        );
        let top = (Reverse(taken.len()), is_in_sources(root), Reverse(root.iter().count()));
        Some(((fit, place, top), selection))
    }

    /// A glob leaves out what was built earlier, answers, and the folders of other problems.
    fn is_for_glob(&self, root: &Path, file: &SourceFile) -> bool {
        let is_others = self.is_foreign(&file.name) && self.problem_of(root) != Some(false);
        !is_others
            && !layout::ANSWERS.contains(&&*extension(&file.name))
            && is_plain_content(&file.path)
    }

    /// The whole projects in a submission, the likeliest first.
    fn projects(&self) -> Vec<Selection> {
        let is_top = |file: &SourceFile| {
            MAKEFILES.iter().chain(&PROJECT_FILES).any(|name| file.name.ends_with(name))
        };
        let mut work: Vec<_> =
            self.files.iter().filter(|it| self.is_code(&it.name) || is_top(it)).collect();
        let owner = |file: &SourceFile| self.problem_of(folder_of(&file.name));
        let mut others = Vec::from_iter(work.iter().copied().filter(|it| owner(it) != Some(false)));
        let preferences: [&dyn Fn(&SourceFile) -> bool; 3] =
            [&|it| owner(it) != Some(false), &|it| !self.is_in_auxiliary(&it.name), &|it| {
                owner(it) == Some(true)
            }];
        for is_better in preferences {
            if work.iter().any(|it| is_better(it)) {
                work.retain(|it| is_better(it));
            }
        }
        let Some(first) = work.first() else { return Vec::new() };
        let tops =
            BTreeSet::from_iter(work.iter().filter(|it| is_top(it)).map(|it| folder_of(&it.name)));
        let mut roots: Vec<_> = tops.iter().copied().collect();
        roots.retain(|root| !root.ancestors().skip(1).any(|above| tops.contains(above)));
        roots.sort_by_key(|root| root.iter().count());
        roots.truncate(MAX_ROOTS);
        // Without a Makefile of the student's own, the top is where all the sources are in sight.
        let common = common_folder(&first.name, work.iter().map(|it| &it.name));
        let common = common.ancestors().find(|it| !is_in_sources(it)).unwrap_or(common);
        if roots.len() < 2 && roots.iter().all(|it| it.ends_with("build")) {
            roots = vec![common];
        }
        // Those preferences only choose the first. Any other folder with work may be the top.
        others.sort_by_key(|it| !is_top(it));
        for file in
            others.into_iter().filter(|it| is_top(it) || !is_in_sources(folder_of(&it.name)))
        {
            let root = folder_of(&file.name);
            roots.extend((roots.len() < MAX_ROOTS && !roots.contains(&root)).then_some(root));
        }
        let is_others = |file: &&SourceFile| self.is_for_another(&file.name);
        let is_foreign = work.iter().copied().filter(|it| !is_top(it)).all(|it| is_others(&it))
            && work.iter().any(is_others);
        let project = |root: &Path| {
            let below = self.below(root).filter(|(_, file)| self.is_for_glob(root, file));
            let file = |(name, file): (&Path, &SourceFile)| SourceFile {
                name: name.into(),
                ..file.clone()
            };
            let mut files: Vec<_> = below.map(file).collect();
            remove_copy_marks(&mut files, 0);
            Selection { root: root.into(), files, is_foreign, ..Selection::default() }
        };
        roots.into_iter().map(project).collect()
    }

    /// `selection`, with each other copy that lies beside one of its files in that file's place.
    pub fn versions(&self, selection: &Selection) -> Vec<Selection> {
        let mut versions = Vec::new();
        for (pattern, name) in self.patterns.iter().filter_map(|it| Some((it, it.literal()?))) {
            let own = selection.files.iter().filter(|it| it.name == name);
            let mut own = own.filter_map(|own| self.files.iter().find(|it| it.path == own.path));
            let Some(own) = own.next() else { continue };
            let is_copy = |it: &&SourceFile| {
                *it != own
                    && folder_of(&it.name) == folder_of(&own.name)
                    && pattern.is_like(&it.name)
            };
            versions.extend(self.files.iter().filter(is_copy).map(|it| selection.with(name, it)));
        }
        versions
    }

    /// `selection`, with each source that may be the real work in the place of one of its own, as
    /// `sum_final.c` may be beside the starter `sum.c`. A source that it leaves out may have any name,
    /// if just one of its own has that ending, and so may any program in the place of a program.
    pub fn with_renamed_work(&self, selection: &Selection) -> Vec<Selection> {
        let mut all = Vec::new();
        let sources = selection.files.iter().filter(|it| self.languages.of(&it.name).is_some());
        let sources = Vec::from_iter(sources.take(MAX_READ));
        let tree = SourceTree::of(self.files, self.languages);
        for own in &sources {
            let real = self.files.iter().find(|it| it.path == own.path);
            let is_program = real.is_some_and(|it| tree.has_entry(&it.name));
            let (meant, ending) = (stem(&own.name).to_lowercase(), extension(&own.name));
            let is_only = sources.iter().filter(|it| extension(&it.name) == ending).count() == 1;
            let may_replace = |file: &&SourceFile| {
                let is_taken = || selection.files.iter().any(|it| it.path == file.path);
                let is_alike = || stem(&file.name).to_lowercase().contains(&meant);
                // Two programs that the problem wants by name are not each other's versions.
                let is_rival = || {
                    let mut names = self.patterns.iter().filter(|it| it.literal().is_some());
                    is_program
                        && !names.any(|it| it.is_like(&file.name))
                        && tree.has_entry(&file.name)
                };
                // Students work in the folder that they were given, whatever it is called.
                let is_aside =
                    || self.is_in_auxiliary(&file.name) && !is_starter(folder_of(&file.name));
                extension(&without_txt(&file.name)) == ending
                    && file.path != own.path
                    && !self.is_foreign(&file.name)
                    && (selection.is_auxiliary || !is_aside())
                    && !self.is_for_another(&file.name)
                    && !spells(&stem(&file.name), "test")
                    && (is_alike() || (is_only && !is_taken()) || is_rival())
            };
            all.extend(self.files.iter().filter(may_replace).take(MAX_ROOTS).map(|file| {
                let mut rest = selection.clone();
                rest.files.retain(|it| it.path != file.path);
                rest.with(&own.name, file)
            }));
            all.truncate(MAX_ROOTS);
        }
        all
    }

    /// Whether the file's own name, or its folder's, has that of another problem in it.
    fn is_for_another(&self, name: &Path) -> bool {
        let claim = self.ids.claim_file(name).filter(|it| it.fit >= Fit::Within);
        claim.is_some_and(|it| !it.problems.contains(&0))
    }

    /// `selection`, with each file that could be its first missing one under another name.
    pub fn with_stand_ins(&self, selection: &Selection) -> Vec<Selection> {
        let mut wanted =
            self.patterns.iter().filter(|it| selection.missing.contains(&it.to_string()));
        let Some(pattern) = wanted.next() else { return Vec::new() };
        let is_free = |file: &&SourceFile| {
            selection.files.iter().all(|it| it.path != file.path) && is_plain_content(&file.path)
        };
        let mut free: Vec<_> = self.files.iter().filter(is_free).collect();
        let meant = pattern.literal().map(stem).unwrap_or_default().to_lowercase();
        free.sort_by_cached_key(|it| !stem(&it.name).to_lowercase().contains(&meant));
        let stand_in = |file: &SourceFile| {
            let plain = without_txt(&file.name);
            let name = pattern.name_for(&file.name).or_else(|| pattern.name_for(&plain))?;
            let mut other = selection.with(&name, file);
            other.missing.retain(|it| *it != pattern.to_string());
            Some(other)
        };
        free.into_iter().filter_map(stand_in).take(MAX_ROOTS).collect()
    }

    fn below<'s>(&'s self, root: &'s Path) -> impl Iterator<Item = (&'s Path, &'s SourceFile)> {
        self.files.iter().filter_map(move |file| Some((file.name.strip_prefix(root).ok()?, file)))
    }

    pub fn is_code(&self, name: &Path) -> bool {
        self.languages.iter().any(|it| it.is_code(name))
    }

    /// Whether the file lies in a folder of another problem's, and is not itself named for this one.
    pub fn is_foreign(&self, name: &Path) -> bool {
        self.problem_of(folder_of(name)) == Some(false)
            && self.problem_of(Path::new(&stem(name))) != Some(true)
    }

    fn is_in_auxiliary(&self, name: &Path) -> bool {
        self.ids.is_auxiliary(folder_of(name))
    }

    /// Whether `folder` is named for this problem or for another, if it is named for any.
    fn problem_of(&self, folder: &Path) -> Option<bool> {
        let claim = self.ids.claim("", folder).filter(|it| it.fit >= Fit::Within)?;
        Some(claim.problems.contains(&0))
    }
}

/// Editors on Windows add `.txt` unasked.
fn without_txt(name: &Path) -> PathBuf {
    if extension(name) == "txt" { name.with_extension("") } else { name.into() }
}

fn is_in_sources(folder: &Path) -> bool {
    folder.iter().any(|part| SOURCE_FOLDERS.iter().any(|name| part == *name))
}

/// Gives `list (1).c` its plain name back, among the files from `first` on. The mark stays where
/// another file has the same plain name, or where one names the file with its mark.
fn remove_copy_marks(files: &mut [SourceFile], first: usize) {
    let plain = |name: &Path| {
        let ending = name.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
        name.with_file_name(format!("{}{ending}", without_copy_mark(&stem(name))))
    };
    let plains: Vec<_> = files.iter().map(|it| plain(&it.name)).collect();
    let mut texts = None;
    for index in first..files.len() {
        let (name, plain) = (&files[index].name, &plains[index]);
        if name == plain || plains.iter().filter(|it| *it == plain).count() > 1 {
            continue;
        }
        let read = |file: &SourceFile| text::read(&file.path, MIB).ok();
        let texts: &Vec<_> =
            texts.get_or_insert_with(|| files.iter().take(MAX_READ).filter_map(read).collect());
        if !texts.iter().any(|text| text.contains(&stem(name))) {
            files[index].name.clone_from(plain);
        }
    }
}
