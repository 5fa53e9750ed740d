//! Imports plain cases: inputs and expected outputs, under the names that judges give them.

use std::path::{Path, PathBuf};

use super::recognise::{Recognised, recognise};
use super::source::{Source, is_hidden, naming};
use crate::author::new::draft::{Case, Content, Draft};
use crate::author::new::example::COMMENTED_KEYS;
use crate::error::{Error, Result};
use crate::text;

pub fn find(source: &Source) -> Recognised {
    recognise(&Vec::from_iter(source.files.iter().filter(|it| !is_hidden(it)).cloned()))
}

pub fn read(source: &Source, from: &Path) -> Result<Draft> {
    let (found, mut draft) = (find(source), Draft::default());
    if found.cases.is_empty() {
        return Err(Error::new(format!("there are no cases in {}", text::path(from))).hint(
            "cases are pairs such as 1.in and 1.out, input1.txt and output1.txt, or 01 and 01.a; \
             docs/importing.md lists the graders whose tests are read; for other unit tests, add \
             --tests FRAMEWORK",
        ));
    }
    for (name, parts) in &found.cases {
        let (folder, name) = name.rsplit_once('/').unwrap_or_default();
        let copy = |(extension, file): (&&'static str, &PathBuf)| {
            (*extension, Content::Copy(source.take_listed(file)))
        };
        draft.add_case(Case { files: parts.iter().map(copy).collect(), ..Case::new(folder, name) });
    }
    source.pass_over(|name| found.left_out.iter().any(|it| it == name));
    // Such a name has its points in brackets, as in `a[30].in`.
    let files = found.cases.iter().flat_map(|(_, parts)| parts.values());
    let weighted = files.filter(|file| file.to_string_lossy().ends_with("].in"));
    draft
        .losses
        .extend(naming("left out, as they have no input or repeat a file", &found.left_out));
    draft.losses.extend(source.leftovers());
    draft.losses.extend(naming("imported without the points in their names", weighted));
    draft.tail = COMMENTED_KEYS.into();
    Ok(draft)
}
