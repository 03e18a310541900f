//! Turns `.rego` files and conftest's options into the settings of the Rego guest, which has no files of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::failure::{Failure, cannot, failure};
use crate::files::{files_below, read_found_file};

/// The options that conftest has for its policies.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "rego")]
#[command(next_help_heading = "Rego")]
pub struct Options {
    /// Run the Rego rules of this package; repeatable [default: main]
    #[arg(long, value_name = "PACKAGE", value_delimiter = ',')]
    pub namespace: Vec<String>,

    /// Run the Rego rules of every package
    #[arg(long)]
    pub all_namespaces: bool,

    /// A JSON or YAML file for Rego's `data`, or a folder of them; repeatable
    #[arg(long, value_name = "PATH")]
    pub data: Vec<PathBuf>,
}

/// Whether a file's name is that of Rego source.
pub fn is_rego(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rego"))
}

/// The `.rego` files below a folder.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    Ok(files_below(folder)?.into_iter().filter(|file| is_rego(file)).collect())
}

/// The settings that make the Rego guest run these files. `Settings` in policies/rego reads them.
pub fn settings(paths: &[PathBuf], options: &Options) -> Result<String, Failure> {
    let source = |path: &PathBuf| {
        let text = read(path)?;
        Ok(json!({"path": path.to_string_lossy(), "annotations": annotations(path, &text)?, "text": text}))
    };
    let files = paths.iter().map(source).collect::<Result<Vec<_>, Failure>>()?;
    let namespaces = if options.namespace.is_empty() { json!(["main"]) } else { json!(options.namespace) };
    let (all, data) = (options.all_namespaces, data(&options.data)?);
    Ok(json!({"files": files, "namespaces": namespaces, "all_namespaces": all, "data": data}).to_string())
}

fn read(path: &Path) -> Result<String, Failure> {
    let bytes = read_found_file(path).map_err(cannot("read", path))?;
    Ok(planvet_plan::decode(bytes).map_err(cannot("read", path))?.replace("\r\n", "\n"))
}

/// Each METADATA block, by the line of the rule that follows it. YAML is read here to keep the guest small.
fn annotations(path: &Path, text: &str) -> Result<BTreeMap<usize, Value>, Failure> {
    fn comment(line: &str) -> Option<&str> {
        line.strip_prefix('#')
    }
    let opens = |line: &str| comment(line).is_some_and(|comment| comment.trim() == "METADATA");
    let mut found = BTreeMap::new();
    let mut pending = None;
    let mut lines = text.lines().zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        if opens(line) {
            let block = std::iter::from_fn(|| comment(lines.next_if(|(line, _)| comment(line).is_some())?.0));
            let parsed = yaml_serde::from_str(&block.collect::<Vec<_>>().join("\n"));
            let invalid = |error| failure(format!("{}:{number}: invalid METADATA: {error}", path.display()));
            pending = Some(parsed.map_err(invalid)?);
        } else if !line.trim().is_empty() && comment(line.trim_start()).is_none() {
            found.extend(pending.take().map(|block| (number, block)));
        }
    }
    Ok(found)
}

/// As in OPA, a file's content lands under the names of the folders between the given path and the file.
fn data(paths: &[PathBuf]) -> Result<Map<String, Value>, Failure> {
    let mut data = Map::new();
    for root in paths.iter().collect::<BTreeSet<_>>() {
        let mut files = if root.is_dir() { files_below(root)? } else { vec![root.clone()] };
        if root.is_dir() {
            files.retain(|file| file.extension().is_some_and(|end| end == "json" || end == "yaml" || end == "yml"));
        }
        if files.is_empty() {
            return Err(failure(format!("--data {} holds no .json or .yaml file", root.display())));
        }
        for file in files {
            let folders = file.strip_prefix(root).ok().and_then(Path::parent).unwrap_or(Path::new(""));
            let nest = |inner, folder: &std::ffi::OsStr| json!({folder.to_string_lossy(): inner});
            let Value::Object(content) = folders.iter().rev().fold(document(&file)?, nest) else {
                return Err(failure(format!("{} must hold an object, to be merged into `data`", file.display())));
            };
            let clash = |key| failure(format!("{} sets `data.{key}`, which another file has set", file.display()));
            merge(&mut data, content).map_err(clash)?;
        }
    }
    Ok(data)
}

fn document(file: &Path) -> Result<Value, Failure> {
    let text = read(file)?;
    if file.extension().is_some_and(|end| end == "json") {
        return serde_json::from_str(&text).map_err(cannot("read", file));
    }
    let mut yaml: yaml_serde::Value = yaml_serde::from_str(&text).map_err(cannot("read", file))?;
    yaml.apply_merge().map_err(cannot("read", file))?;
    if yaml.is_null() { Ok(json!({})) } else { serde_json::to_value(yaml).map_err(cannot("read", file)) }
}

/// The error is the path that both sides set.
fn merge(target: &mut Map<String, Value>, source: Map<String, Value>) -> Result<(), String> {
    for (key, value) in source {
        match (target.get_mut(&key), value) {
            (None, value) => drop(target.insert(key, value)),
            (Some(Value::Object(old)), Value::Object(new)) => {
                merge(old, new).map_err(|rest| format!("{key}.{rest}"))?
            }
            _ => return Err(key),
        }
    }
    Ok(())
}
