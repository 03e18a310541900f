//! The `sdk/` folder of a policy: what it needs to build away from planvet's sources.
//!
//! crates/cli/kit holds symbolic links to the real sources, so there is no copy that could go stale.
//! `cargo package` follows them, but drops any folder with a Cargo.toml; hence the `.in` endings.

use std::fs;
use std::path::Path;

use include_dir::{Dir, DirEntry, include_dir};
use toml_edit::{DocumentMut, InlineTable, Item, TableLike};

use super::project::Language;
use crate::failure::{Failure, cannot};

static KIT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/crates/cli/kit");

/// The folder's name, inside a policy.
pub const FOLDER: &str = "sdk";

/// Writes the folder, unless the policy has one: an author chooses when to upgrade.
pub fn provide(language: Language, policy: &Path) -> Result<(), Failure> {
    let folder = policy.join(FOLDER);
    if folder.exists() {
        return Ok(());
    }
    let parts: &[&str] = match language {
        Language::Rust => &["planvet-sdk", "planvet-plan"],
        Language::Python => &["planvet.py", "wit"],
        Language::Javascript => &["planvet.js", "wit"],
        Language::Rego => &[],
    };
    for entry in parts.iter().filter_map(|part| KIT.get_entry(part)) {
        extract(entry, Path::new(""), &folder)?;
        let manifest = folder.join(entry.path()).join("Cargo.toml");
        if manifest.exists() {
            let inherited = fs::read_to_string(&manifest).map_err(cannot("read", &manifest))?;
            fs::write(&manifest, standalone(&inherited).map_err(cannot("read", &manifest))?)
                .map_err(cannot("write", &manifest))?;
        }
    }
    Ok(())
}

/// Writes embedded files into `target`, without the leading `base` and without `.in` endings.
pub fn extract(entry: &DirEntry<'_>, base: &Path, target: &Path) -> Result<(), Failure> {
    let Some(file) = entry.as_file() else {
        return entry.children().iter().try_for_each(|child| extract(child, base, target));
    };
    let name = file.path().strip_prefix(base).unwrap_or(file.path()).to_string_lossy();
    let path = target.join(name.strip_suffix(".in").unwrap_or(&name));
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, file.contents()));
    written.map_err(cannot("write", &path))
}

/// A manifest of our workspace, with what it inherits written out and with nothing for its own tests.
fn standalone(manifest: &str) -> Result<String, toml_edit::TomlError> {
    let root: DocumentMut = include_str!("../../../kit/workspace.toml").parse()?;
    let mut manifest: DocumentMut = manifest.parse()?;
    manifest.retain(|key, _| !["bench", "dev-dependencies", "lints", "test"].contains(&key));
    inherit(manifest.as_table_mut(), &root["workspace"]);
    Ok(manifest.to_string())
}

fn inherit(table: &mut dyn TableLike, workspace: &Item) {
    for (key, item) in table.iter_mut() {
        if item.get("workspace").is_some() {
            // Anything but a field of the package is one of our crates, which lie side by side.
            let sibling = || toml_edit::value(InlineTable::from_iter([("path", format!("../{}", key.get()))]));
            *item = workspace["package"].get(key.get()).cloned().unwrap_or_else(sibling);
        } else if let Some(inner) = item.as_table_like_mut() {
            inherit(inner, workspace);
        }
    }
}
