//! Turns the PLAN arguments into inputs, and gives each a label.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use super::files;
use crate::failure::{Failure, advise, cannot};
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
    for path in files::expand(Path::new(""), argument)? {
        plans.extend(if path.is_dir() { plans_below(&path)? } else { vec![path] });
    }
    if plans.is_empty() {
        Err(advise(format!("there is no plan in {}", argument.display()), MAKE_A_PLAN))
    } else {
        Ok(plans)
    }
}

/// JSON that is named like a plan must be one. Other JSON counts if it looks like one, whole or not.
/// A saved plan counts unless its JSON lies beside it.
fn plans_below(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let (mut plans, mut saved) = (Vec::new(), Vec::new());
    for path in files::below(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let named_plan = name.replace("planvet", "").contains("plan");
        let is_json = name.ends_with(".json") || name.ends_with(".json.gz");
        if name.ends_with(".tf.json") || name.ends_with(".tofu.json") || name.ends_with(".tfvars.json") {
            continue;
        } else if is_json && (named_plan || looks_like_plan(&path)) {
            plans.push(path);
        } else if named_plan && !name.ends_with(".zip") && is_zip(&path) {
            saved.push(path);
        }
    }
    let shown: HashSet<_> = plans.iter().map(|path| path.with_extension("")).collect();
    let has_json = |path: &PathBuf| {
        [path.clone(), path.with_extension(""), path.with_file_name("plan")].iter().any(|stem| shown.contains(stem))
    };
    plans.extend(saved.into_iter().filter(|path| !has_json(path)));
    plans.sort();
    Ok(plans)
}

/// What cannot be read counts too, so that it is reported.
fn looks_like_plan(path: &Path) -> bool {
    let Ok(bytes) = files::read_found_file(path) else { return true };
    let keys = ["\"planned_values\"", "\"resource_changes\"", "\"variables\""];
    planvet_plan::decode(bytes).is_ok_and(|text| {
        keys[..2].iter().any(|key| text.contains(key))
            || (text.contains(keys[2]) && text.contains("\"terraform_version\""))
    })
}

fn is_zip(path: &Path) -> bool {
    let mut start = [0; 2];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && &start == b"PK"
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
