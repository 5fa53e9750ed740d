//! The files that a program needs, of all that its format takes to be its own. The rest of a
//! validator's folder may be answers, or the programs that made them.

use std::path::Path;

use crate::error::Result;
use crate::language::Languages;
use crate::model::AuthorProgram;
use crate::submission::{ProgramKind, SourceFile, is_makefile};
use crate::units::MIB;
use crate::{disk, text};

const MAX_SOURCE_BYTES: u64 = 16 * MIB;

/// The files in which `program` starts, those that are compiled with them, and all that these name.
pub fn files(program: &AuthorProgram, languages: &Languages) -> Result<Vec<SourceFile>> {
    let opened = program.open(languages)?;
    let is_start = |file: &SourceFile| match &opened.kind {
        ProgramKind::Sources { language, main, .. } => {
            let compiled = languages.get(language).filter(|it| !it.is_script());
            file.name == *main || compiled.is_some_and(|it| it.is_source(&file.name))
        }
        ProgramKind::Scripts { .. } => ["build", "run"].map(Path::new).contains(&&*file.name),
        _ => true,
    };
    let (mut needed, mut rest): (Vec<_>, Vec<_>) =
        opened.files().iter().cloned().partition(is_start);
    if needed.is_empty() && program.path.is_file() {
        needed.push(SourceFile { name: program.name().into(), path: program.path.clone() });
    }
    let mut done = 0;
    while let Some(user) = needed.get(done).cloned() {
        let source = text::read(&user.path, MAX_SOURCE_BYTES).unwrap_or_default();
        let is_code = |name: &Path| languages.iter().any(|it| it.is_code(name));
        // Code leaves an extension out only where it imports, and a build script anywhere.
        let imports = |line: &&str| ["import", "require"].iter().any(|it| has_word(line, it));
        let lines = Vec::from_iter(source.lines().filter(|it| !is_code(&user.name) || imports(it)));
        let is_used = |SourceFile { name, .. }: &mut SourceFile| {
            let own = disk::name_of(name);
            let (stem, extension) = own.rsplit_once('.').unwrap_or((&own, ""));
            let folder = name.parent().map(disk::name_of).unwrap_or_default();
            let module = if stem == "__init__" { &folder } else { stem };
            let glob = format!("*.{extension}");
            has_word(&source, &own)
                || (is_makefile(name) && lines.iter().any(|it| has_word(it, "make")))
                || (is_code(name)
                    && lines.iter().any(|it| has_word(it, module) || it.contains(&glob)))
        };
        needed.extend(rest.extract_if(.., is_used));
        done += 1;
    }
    Ok(needed)
}

fn has_word(text: &str, word: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || c == '_';
    let stands_alone = |(at, _): (usize, &str)| {
        !text[..at].ends_with(joins) && !text[at + word.len()..].starts_with(joins)
    };
    !word.is_empty() && text.match_indices(word).any(stands_alone)
}
