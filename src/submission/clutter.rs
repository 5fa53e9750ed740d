//! Tells what an editor, a build tool or a desktop left in a folder from what a person wrote.

use std::path::Path;
use std::sync::LazyLock;

use super::file_type::is_data;
use super::names::{extension, folder_of, is_venv, stem};
use crate::language::Languages;

/// Clutter is told before any course is known, so by the built-in languages.
pub static BUILTIN: LazyLock<Languages> = LazyLock::new(Languages::builtin);

/// Whether a file or folder of this name was left by a tool, and not written by a person.
pub fn is_clutter(name: &str) -> bool {
    const BUILT: [&str; 6] =
        ["__pycache__", "target", "node_modules", "venv", "site-packages", "cmakefiles"];
    const DESKTOP: [&str; 3] = ["__macosx", "thumbs.db", "desktop.ini"];
    const SUFFIXES: [&str; 6] = ["~", ".swp", ".bak", ".orig", ".dsym", ":zone.identifier"];
    let name = name.to_lowercase();
    [".", "~$", "cmake-build-"].iter().any(|prefix| name.starts_with(prefix))
        || (name.starts_with('#') && name.ends_with('#'))
        || BUILT.iter().chain(&DESKTOP).any(|clutter| name == *clutter)
        || SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
}

/// Whether an editor gives a file's earlier version such a name.
pub fn is_backup(name: &Path) -> bool {
    extension(name).ends_with('~') || ["bak", "orig"].contains(&&*extension(name))
}

/// Whether a file of this name is clutter that may yet turn out to matter. `._x` is macOS's own.
pub fn is_hidden_or_backup(name: &Path) -> bool {
    let own = name.file_name().unwrap_or_default().as_encoded_bytes();
    !own.starts_with(b"._") && (own.starts_with(b".") || is_backup(name))
}

/// As [`is_clutter`] for the last part of `name`, a path in a submission. Beginners save their work in any
/// folder that their IDE shows, so only what the IDE or Python puts there is left out.
pub fn is_left_by_a_tool(name: &Path) -> bool {
    const PYTHONS_FOLDERS: [&str; 7] = ["bin", "scripts", "lib", "include", "share", "etc", "tcl"];
    let own_name =
        |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let (home, own) = (folder_of(name), own_name(name));
    if is_venv(folder_of(home)) && PYTHONS_FOLDERS.contains(&&*own_name(home)) {
        return !is_own_script(name) && !is_data(&extension(name));
    }
    // Cargo and Maven put no source directly into `target`, but a package or a problem may have that name.
    if own == "target" || own_name(home) == "target" {
        return own_name(home) == "target" && (BUILTIN.of(name).is_none() || is_clutter(&own));
    }
    (is_venv(home) && ["lib64", "pyvenv.cfg"].contains(&&*own))
        || (home.ancestors().any(is_ides) && is_ide_setting(name))
        || (!is_venv(name) && !is_ides(name) && !is_backup(name) && is_clutter(&own))
}

fn is_ides(folder: &Path) -> bool {
    folder.ends_with(".vscode") || folder.ends_with(".idea")
}

/// Whether the IDE itself keeps a file or folder of this name in its folder.
fn is_ide_setting(name: &Path) -> bool {
    const JSON: [&str; 5] = ["settings", "tasks", "launch", "extensions", "c_cpp_properties"];
    const FOLDERS: [&str; 4] = ["extensions", "ipch", "fileTemplates", "shelf"];
    match &*extension(name) {
        "json" => JSON.contains(&&*stem(name)),
        "" => FOLDERS.contains(&&*stem(name)),
        "xml" => name.iter().any(|part| part == ".idea"),
        other => ["iml", "db", "code-snippets"].contains(&other),
    }
}

pub fn is_own_script(name: &Path) -> bool {
    extension(name) == "py" && !name.ends_with("activate_this.py")
}

/// Whether `folder` holds the commands of a Python environment that is not called `venv`.
pub fn is_in_environment(folder: &Path) -> bool {
    ["bin", "Scripts"].iter().any(|it| folder.ends_with(it))
        && !is_left_by_a_tool(&folder.with_file_name("pyvenv.cfg"))
        && folder.with_file_name("pyvenv.cfg").is_file()
}
