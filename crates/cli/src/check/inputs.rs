//! Turns the PLAN arguments into inputs, and gives each a label.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use planvet_evidence::SavedPlan;

use crate::failure::{Failure, advise, cannot};
use crate::files::{expand, files_below, read_found_file};
use crate::project;

const MAKE_A_PLAN: &str = "run `terraform plan -out=tfplan`, then `terraform show -json tfplan | planvet check`";

/// A file or stream that holds plans.
#[derive(Clone, Debug)]
pub struct Input {
    /// None for standard input.
    pub path: Option<PathBuf>,
    /// What people call it.
    pub label: String,
}

impl Input {
    /// A file, or standard input for `-`.
    pub fn new(path: &Path) -> Self {
        if path == Path::new("-") {
            Self { path: None, label: "standard input".to_owned() }
        } else {
            Self { path: Some(path.to_owned()), label: path.display().to_string() }
        }
    }

    /// Whether reading it takes about as long as starting up. Standard input may be.
    pub fn is_small(&self) -> bool {
        const SMALL_BYTES: u64 = 16 << 20;
        self.path.as_ref().is_none_or(|path| path.metadata().is_ok_and(|metadata| metadata.len() < SMALL_BYTES))
    }

    pub fn read(&self) -> Result<Vec<u8>, Failure> {
        let bytes = match &self.path {
            Some(path) => planvet_plan::read_file(path),
            None if io::stdin().is_terminal() => {
                return Err(advise("no plan was given, and nothing is piped in", MAKE_A_PLAN));
            }
            None => planvet_plan::read_bounded(io::stdin().lock()),
        };
        bytes.map_err(cannot("read", self.path.as_deref().unwrap_or(self.label.as_ref())))
    }
}

/// The inputs that the arguments name, and an error for each argument that names none.
pub fn find_inputs(arguments: &[PathBuf]) -> (Vec<Input>, Vec<Failure>) {
    let (mut inputs, mut errors, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let piped = [PathBuf::from("-")];
    for argument in if arguments.is_empty() { &piped } else { arguments } {
        match plans_named(argument) {
            Ok(paths) => inputs
                .extend(paths.iter().filter(|path| seen.insert(project::resolve(path))).map(|path| Input::new(path))),
            Err(error) => errors.push(Failure { help: error.help.or(Some(MAKE_A_PLAN.into())), ..error }),
        }
    }
    label_by_folder(&mut inputs);
    (inputs, errors)
}

fn plans_named(argument: &Path) -> Result<Vec<PathBuf>, Failure> {
    if argument == Path::new("-") {
        return Ok(vec![argument.to_owned()]);
    }
    let mut plans = Vec::new();
    for path in expand(Path::new(""), argument)? {
        plans.extend(if path.is_dir() { plans_below(&path)? } else { vec![path] });
    }
    if plans.is_empty() {
        Err(advise(format!("there is no plan in {}", argument.display()), MAKE_A_PLAN))
    } else {
        Ok(plans)
    }
}

/// A file that is named like a plan must be one. Other JSON counts if it looks like one, whole or not.
/// A saved plan counts unless its JSON lies beside it.
fn plans_below(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let (mut plans, mut saved) = (Vec::new(), Vec::new());
    for path in files_below(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        let named_plan = name.replace("planvet", "").contains("plan");
        if ends_with(&[".tf.json", ".tofu.json", ".tfvars.json", ".zip"]) {
            continue;
        } else if ends_with(&[".json", ".json.gz"]) && (named_plan || looks_like_plan(&path)) {
            plans.push(path);
        } else if ends_with(&["tfplan", ".plan"]) || (named_plan && is_zip(&path)) {
            saved.push(path);
        }
    }
    let as_json: HashSet<_> = plans.iter().cloned().collect();
    plans.extend(saved.into_iter().filter(|path| !has_fresh_json(path, &as_json)));
    plans.sort();
    Ok(plans)
}

/// JSON that is older than a saved plan is that of an earlier one.
fn has_fresh_json(saved: &Path, plans: &HashSet<PathBuf>) -> bool {
    // A copy or a checkout writes the two in any order.
    const SLACK: Duration = Duration::from_secs(5);
    let written = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let usual_name = saved.ends_with("tfplan").then(|| saved.with_file_name("plan.json"));
    let names = [saved.with_added_extension("json"), saved.with_extension("json")].into_iter().chain(usual_name);
    names.filter(|json| plans.contains(json)).any(|json| {
        written(&json)
            .zip(written(saved))
            .is_some_and(|(json, saved)| saved.duration_since(json).unwrap_or_default() < SLACK)
    })
}

/// What is empty or cannot be read counts too: a failed `show -json` leaves such a file.
fn looks_like_plan(path: &Path) -> bool {
    let Some(text) = read_found_file(path).ok().and_then(|bytes| planvet_plan::decode(bytes).ok()) else {
        return true;
    };
    let has = |key: &str| text.contains(&format!("\"{key}\""));
    text.trim().is_empty()
        || has("planned_values")
        || has("resource_changes")
        || (has("variables") && has("terraform_version"))
}

fn is_zip(path: &Path) -> bool {
    let mut start = [0; 2];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && SavedPlan::recognises(&start)
}

/// Where several files share a name, as Terragrunt's do, their folders tell them apart.
fn label_by_folder(inputs: &mut [Input]) {
    let paths: Vec<_> = inputs.iter().map(|input| input.path.clone().unwrap_or_default()).collect();
    let (mut names, mut folders) = (HashMap::new(), HashMap::new());
    for path in &paths {
        *names.entry(path.file_name()).or_insert(0) += 1;
        *folders.entry(path.parent()).or_insert(0) += 1;
    }
    for (input, path) in inputs.iter_mut().zip(&paths) {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        if let Some(folder) = folder.filter(|_| names[&path.file_name()] > 1 && folders[&folder] == 1) {
            input.label = folder.display().to_string();
        }
    }
}
