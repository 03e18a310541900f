//! The `case.json` format, and running one case.
//!
//! A case is a command line, with paths relative to its folder, so it runs as a process of its own.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::project::Project;
use crate::failure::{Failure, cannot, failure};
use crate::files::read_found_file;
use crate::output;

/// The file that makes a folder a case.
pub const FILE: &str = "case.json";

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(default)]
    pub about: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded_with: Option<String>,
    /// planvet commands that run first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Vec<String>>,
    /// What follows `planvet check`.
    pub args: Vec<String>,
    #[serde(default)]
    pub expect: Vec<Expected>,
    /// Rules that must find nothing.
    #[serde(default)]
    pub forbid: Vec<String>,
    pub exit: i32,
}

#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    pub rule: String,
    /// None when any will do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
}

#[derive(Deserialize)]
pub struct Found {
    pub rule: String,
    pub address: Option<String>,
    pub message: String,
}

/// What `planvet check` came to.
pub struct Outcome {
    pub findings: Vec<Found>,
    pub exit: i32,
    /// Errors, and what `--verbose` shows.
    pub stderr: String,
}

#[derive(Deserialize)]
struct JsonReport {
    plans: Vec<JsonPlan>,
}

#[derive(Deserialize)]
struct JsonPlan {
    findings: Vec<Found>,
}

impl Case {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let bytes = read_found_file(path).map_err(cannot("read", path))?;
        let text = planvet_plan::decode(bytes).map_err(cannot("read", path))?;
        serde_json::from_str(&text).map_err(cannot("read", path))
    }

    /// Runs it in a copy of its folder, where it may write and where no configuration from above applies.
    pub fn run(&self, project: &Project, folder: &Path, verbose: bool) -> Result<Outcome, Failure> {
        let copy = tempfile::tempdir().map_err(cannot("copy", folder))?;
        copy_tree(folder, copy.path()).map_err(cannot("copy", folder))?;
        let program = std::env::current_exe().map_err(|error| failure(format!("cannot find planvet: {error}")))?;
        let planvet = |args: Vec<std::ffi::OsString>| {
            let output = Command::new(&program).args(args).current_dir(copy.path()).stdin(Stdio::null()).output();
            let output = output.map_err(cannot("run", &program))?;
            Ok::<_, Failure>((
                output.status.code().unwrap_or(2),
                output.stdout,
                String::from_utf8_lossy(&output.stderr).into_owned(),
            ))
        };
        for command in &self.before {
            // A test must never reach real infrastructure, as `plan` and `apply` would.
            if command.first().is_none_or(|verb| verb != "record") {
                return Err(failure("`before` may run only `record`"));
            }
            if let (2.., _, stderr) = planvet(command.iter().map(Into::into).collect())? {
                return Err(failure(format!("`planvet {}` failed: {}", command.join(" "), stderr.trim())));
            }
        }
        let mut args = vec!["check".into(), "--format=json".into()];
        args.extend(verbose.then(|| "--verbose".into()));
        args.extend(project.check_args(&self.args).into_iter().chain(self.args.iter().map(Into::into)));
        let (exit, stdout, stderr) = planvet(args)?;
        if verbose {
            stderr.lines().for_each(output::note);
        }
        let report: JsonReport = serde_json::from_slice(&stdout).map_err(|_| failure(stderr.trim()))?;
        Ok(Outcome { findings: report.plans.into_iter().flat_map(|plan| plan.findings).collect(), exit, stderr })
    }

    /// Expects exactly this outcome from a policy with these rules.
    pub fn pin(&mut self, outcome: Outcome, mut rules: Vec<String>) {
        let found = outcome.findings.into_iter().map(|Found { rule, address, .. }| Expected { rule, address });
        self.expect = found.collect::<BTreeSet<_>>().into_iter().collect();
        rules.retain(|rule| self.expect.iter().all(|expected| expected.rule != *rule));
        (self.forbid, self.exit) = (rules, outcome.exit);
    }
}

fn copy_tree(source: &Path, target: &Path) -> std::io::Result<()> {
    for entry in walkdir::WalkDir::new(source).follow_links(true) {
        let entry = entry?;
        let copy = target.join(entry.path().strip_prefix(source).map_err(std::io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?
        } else {
            fs::write(copy, read_found_file(entry.path())?)?
        }
    }
    Ok(())
}
