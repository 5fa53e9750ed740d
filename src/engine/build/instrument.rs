//! Builds a program once more, so that its faults can be watched while it runs.

use std::path::Path;
use std::sync::Arc;

use memchr::memmem;

use super::builder::Builder;
use super::cargo;
use super::recipe::{Recipe, Steps};
use super::runnable::{Build, CommandLine, Runnable};
use super::stage::Staged;
use super::variant::BuildSettings;
use super::wrappers::wrap_compilers;
use crate::error::Result;
use crate::language::Language;
use crate::language::sampler::Sampler;
use crate::text;

/// Each of these can keep a program from linking that links without it.
const STRICT_FLAGS: [&str; 2] = ["-O0", "-fno-common"];
/// These would take the symbols out, or the sanitizers' library.
const HIDING_FLAGS: [&str; 2] = ["-s", "-static"];

/// What a second build of a program is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Instrument {
    /// It has the language's `sanitize` flags, and runs with its `sanitize_env`.
    Sanitizer,
    /// The same, but silent about undefined behaviour that is no invalid access.
    AddressSanitizer,
    /// It has line numbers and no optimisation, as valgrind wants.
    DebugInfo,
    /// It has the same code as the first build, and what a sampler needs to name its lines.
    Lines,
}

impl Instrument {
    fn sanitizes(self) -> bool {
        matches!(self, Self::Sanitizer | Self::AddressSanitizer)
    }

    /// The flags that it adds, or `None` if `language` has no such build.
    fn flags(self, language: &Language) -> Option<Vec<String>> {
        let mut flags = match self {
            Self::Sanitizer | Self::AddressSanitizer => language.sanitize.clone(),
            Self::DebugInfo => language.debug_flags(),
            Self::Lines if Sampler::of(language) == Some(Sampler::Go) => return Some(Vec::new()),
            Self::Lines => Sampler::line_flags(language).iter().map(|&it| it.into()).collect(),
        };
        if flags.is_empty() {
            return None;
        }
        if self == Self::AddressSanitizer && language.is_c_family() {
            flags.push("-fno-sanitize=undefined".into());
        }
        // Other flags bring other warnings, which a course's -Werror must not count.
        flags.extend(language.is_c_family().then(|| "-w".into()));
        Some(flags)
    }

    /// `language` with the flags and the variables of this build, if it has one.
    pub fn applied_to(self, language: &Language) -> Option<Language> {
        Some(self.with_flags(language, &self.flags(language)?))
    }

    fn with_flags(self, language: &Language, flags: &[String]) -> Language {
        let mut language = language.clone();
        language.flags.retain(|flag| !HIDING_FLAGS.contains(&&**flag));
        language.flags.extend_from_slice(flags);
        cargo::pass_flags(&mut language, flags);
        if self.sanitizes() {
            language.env.extend(language.sanitize_env.clone());
        }
        language
    }
}

impl Builder {
    /// The program built with its language's `sanitize` flags, where that can be done here.
    pub fn sanitized(&self, recipe: &Recipe) -> Option<Arc<Runnable>> {
        self.instrumented(recipe, Instrument::Sanitizer).ok()??.ok()
    }

    /// The program of `recipe`, built again as `how` says. `None` if its language has no such build.
    pub fn instrumented(&self, recipe: &Recipe, how: Instrument) -> Result<Option<Build>> {
        let Some(language) = recipe.language.as_deref() else { return Ok(None) };
        let Some(mut flags) = how.flags(language) else { return Ok(None) };
        let built = self.rebuild(recipe, language, how, &flags)?;
        let count = flags.len();
        flags.retain(|flag| !STRICT_FLAGS.contains(&&**flag));
        if matches!(built, Some(Err(_))) && flags.len() < count {
            return Ok(self
                .rebuild(recipe, language, how, &flags)?
                .filter(Result::is_ok)
                .or(built));
        }
        Ok(built)
    }

    fn rebuild(
        &self,
        recipe: &Recipe,
        language: &Language,
        how: Instrument,
        flags: &[String],
    ) -> Result<Option<Build>> {
        let is_ours = matches!(recipe.steps, Steps::Sources(_));
        if matches!(recipe.steps, Steps::Library(_)) || !(is_ours || language.is_c_family()) {
            return Ok(None);
        }
        let change = |settings: BuildSettings<'_>, staged: &mut Staged| {
            match settings {
                BuildSettings::Language(own) => {
                    *own = how.with_flags(own, flags);
                    if how == Instrument::Lines && Sampler::of(language) == Some(Sampler::Go) {
                        let (name, text) = Sampler::Go.source();
                        staged.add(staged.main.with_file_name(name), text.into());
                    }
                }
                BuildSettings::Own { toolchain, command } => {
                    let toolchain = Arc::make_mut(toolchain);
                    wrap_compilers(&self.host, toolchain, staged, command, |it| {
                        wrapper(it, flags)
                    })?;
                    let env = language.sanitize_env.iter().filter(|_| how.sanitizes());
                    toolchain.extras.env.extend(env.map(|(name, it)| (name.into(), it.into())));
                }
                BuildSettings::Tests(_) => {}
            }
            Ok(())
        };
        let Some(other) = self.variant(recipe, change)? else { return Ok(None) };
        let built = self.build(&other)?;
        // A build that got past the wrappers would pass every check unseen.
        let must_show = !is_ours
            && flags.iter().any(|flag| flag.starts_with("-fsanitize=") && flag.contains("address"));
        Ok(Some(built.and_then(|program| match must_show && !has_sanitizer(&program) {
            true => Err("The build calls no compiler by its usual name, such as cc or gcc.".into()),
            false => Ok(program),
        })))
    }
}

impl Runnable {
    /// A sanitized program of C or C++ that is one executable, set to report bare addresses.
    pub fn unsymbolised(&self) -> Option<Self> {
        let mut bare = self.clone();
        let CommandLine::Language { language, .. } = &mut bare.start else { return None };
        for name in ["ASAN_OPTIONS", "UBSAN_OPTIONS"] {
            *language.env.get_mut(name)? += ":symbolize=0";
        }
        (language.is_c_family() && language.makes_executable()).then_some(bare)
    }
}

/// A script that runs `compiler` with `flags` last, so that they win. A library's code must stay
/// position-independent.
fn wrapper(compiler: &Path, flags: &[String]) -> String {
    let compiler = text::shell_words([compiler.to_string_lossy()]);
    let for_library = text::shell_words(flags.iter().filter(|flag| !flag.ends_with("no-pie")));
    let (flags, hiding) = (text::shell_words(flags), HIDING_FLAGS.join("|"));
    format!(
        "#!/bin/sh\n\
         for word; do shift; case $word in {hiding}) ;; *) set -- \"$@\" \"$word\";; esac; done\n\
         case \" $* \" in *' -shared '*|*' -fPIC '*|*' -fpic '*) exec {compiler} \"$@\" {for_library};; esac\n\
         exec {compiler} \"$@\" {flags}\n"
    )
}

fn has_sanitizer(program: &Runnable) -> bool {
    program.files().any(|content| memmem::find(&content, b"__asan_init\0").is_some())
}
