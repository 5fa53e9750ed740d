//! Writes a draft as a problem's folder, in the form that a person would give it.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use toml_edit::Value;

use super::draft::{Content, Draft, Group, Key, OWN_ID};
use crate::author::toml_value::{number, string};
use crate::error::{At, Result};
use crate::model::ProblemLimits;
use crate::units::{MIB, show_size};
use crate::{disk, layout, text};

impl Draft {
    /// Writes it as the folder `dir`. A limit that is not set goes on following the `course`.
    pub fn write(&self, dir: &Path, id: &str, course: ProblemLimits) -> Result<()> {
        let write = |path: &Path, content: &Content| write(path, content, id);
        let title = text::safe(self.title.as_deref().unwrap_or(id));
        let task = self.statement.as_deref().unwrap_or(match self.test_files {
            Some(_) => "Say here which functions to write, and what they must do.",
            None => "Say here what the program reads, and what it must print.",
        });
        let heading = if task.starts_with("# ") { String::new() } else { format!("# {title}\n\n") };
        write(&dir.join("statement.md"), &Content::from(&*format!("{heading}{}\n", task.trim())))?;
        write(&dir.join("problem.toml"), &Content::Template(self.spec(&title, course)))?;
        fs::create_dir_all(dir.join("solutions")).at("write in", dir)?;
        let mut lists = BTreeMap::<&str, Vec<String>>::new();
        for case in &self.cases {
            let folder = dir.join("cases").join(&case.folder);
            for (extension, content) in &case.files {
                write(&folder.join(format!("{}.{extension}", case.name)), content)?;
            }
            if !case.keys.is_empty() || !case.has(layout::INPUT) {
                let keys = case.keys.iter().map(|(key, value)| format!("{key} = {value}\n"));
                let entry = format!("[[case]]\nname = {}\n", string(&case.name));
                lists.entry(&case.folder).or_default().push(entry + &String::from_iter(keys));
            }
        }
        for (folder, entries) in lists {
            let path = dir.join("cases").join(folder).join(layout::CASES_TOML);
            write(&path, &Content::Template(entries.join("\n")))?;
        }
        self.files.iter().try_for_each(|(name, content)| write(&dir.join(name), content))
    }

    fn spec(&self, title: &str, course: ProblemLimits) -> String {
        let comment = |line: &str| format!("# {}\n", text::safe(line));
        let mut spec =
            String::from_iter(self.losses.iter().map(|it| comment(&format!("Import: {it}"))));
        let keys_of = |table: &str| {
            let own = self.keys.iter().filter(|own| own.table == table);
            String::from_iter(own.map(|Key { name, value, .. }| {
                format!("{} = {value}\n", toml_edit::Key::new(name))
            }))
        };
        let _ = write!(spec, "name = {}\n{}\n{}", string(title), keys_of(""), self.limits(course));
        let mut tables = HashSet::from([""]);
        for Key { table, .. } in self.keys.iter().filter(|own| tables.insert(own.table)) {
            let _ = write!(spec, "\n[{table}]\n{}", keys_of(table));
        }
        for Group { name, points, scoring, requires, manual } in &self.groups {
            let _ = write!(
                spec,
                "\n[[group]]\nname = {}\npoints = {}\n",
                string(name),
                number(*points)
            );
            spec.extend(scoring.map(|it| format!("scoring = \"{it}\"\n")));
            let requires = (!requires.is_empty()).then(|| Value::from_iter(requires));
            spec.extend(requires.map(|it| format!("requires = {it}\n")));
            spec.extend(manual.iter().map(|it| format!("manual = true    {}", comment(it))));
        }
        spec + if self.tail.is_empty() { "" } else { "\n" } + &self.tail
    }

    fn limits(&self, course: ProblemLimits) -> String {
        let seconds = |time: Duration| format!("{}s", time.as_secs_f64());
        let size = |bytes: u64| match bytes % MIB {
            0 => format!("{}MiB", bytes / MIB),
            _ => show_size(bytes).replace(' ', ""),
        };
        let line = |key: &str, own: Option<String>, usual: String| match own {
            Some(own) => format!("{key} = \"{own}\"\n"),
            None => format!("# {key} = \"{usual}\"\n"),
        };
        let time = line("time", self.time.map(seconds), seconds(course.time));
        let wall = self.wall.map(|it| format!("wall = \"{}\"\n", seconds(it))).unwrap_or_default();
        let memory = line("memory", self.memory.map(size), size(course.memory));
        format!("[limits]\n{time}{wall}{memory}")
    }
}

/// A copy is the author's to edit, whatever the original's mode.
fn write(path: &Path, content: &Content, id: &str) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path)).at("create", path)?;
    let mut file = File::create(path).at("write", path)?;
    match content {
        Content::Bytes(bytes) => io::copy(&mut &bytes[..], &mut file),
        Content::Template(text) => io::copy(&mut text.replace(OWN_ID, id).as_bytes(), &mut file),
        Content::Copy(from) => io::copy(&mut File::open(from).at("read", from)?, &mut file),
        Content::Generated(..) => Err(io::Error::other("its generator has not run")),
    }
    .at("write", path)?;
    // A test may start a script by its name.
    if disk::read_prefix(path, 2).at("read", path)? == b"#!" {
        fs::set_permissions(path, PermissionsExt::from_mode(0o755)).at("write", path)?;
    }
    Ok(())
}
