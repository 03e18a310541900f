//! A policy's folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::inspect::Inspection;
use crate::failure::{Failure, advise};
use crate::files::files_below;
use crate::rego;

/// What a build writes.
pub const COMPONENT: &str = "policy.wasm";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Rust,
    Python,
    Javascript,
    Rego,
}

pub struct Project {
    pub folder: PathBuf,
    /// None for a component that another toolchain built.
    pub language: Option<Language>,
}

impl Project {
    pub fn open(folder: &Path) -> Result<Self, Failure> {
        let marks = [
            ("Cargo.toml", Some(Language::Rust)),
            ("policy.py", Some(Language::Python)),
            ("policy.js", Some(Language::Javascript)),
            (COMPONENT, None),
        ];
        let language = match marks.into_iter().find(|(file, _)| folder.join(file).is_file()) {
            Some((_, language)) => language,
            None if !rego::files_in(folder)?.is_empty() => Some(Language::Rego),
            None => {
                let message = format!("{} has no Cargo.toml, policy.py, policy.js or .rego file", folder.display());
                return Err(advise(message, "make a policy with `planvet policy new DIR --lang rust`"));
            }
        };
        Ok(Self { folder: folder.to_owned(), language })
    }

    fn is_rego(&self) -> bool {
        self.language == Some(Language::Rego)
    }

    /// What `--policy` takes.
    pub fn policy(&self) -> PathBuf {
        if self.is_rego() { self.folder.clone() } else { self.folder.join(COMPONENT) }
    }

    fn data(&self) -> Option<PathBuf> {
        Some(self.folder.join("data")).filter(|data| self.is_rego() && data.is_dir())
    }

    /// Loads the policy, and gives the ids of its rules.
    pub fn rule_ids(&self) -> Result<Vec<String>, Failure> {
        if !self.policy().exists() {
            return Err(advise(format!("there is no {}", self.policy().display()), "run `planvet policy build`"));
        }
        let options = rego::Options { all_namespaces: true, data: Vec::from_iter(self.data()), namespace: Vec::new() };
        Ok(Inspection::of(&self.policy(), &options)?.description.rules.into_iter().map(|rule| rule.id).collect())
    }

    /// What makes `planvet check` run this policy alone, from any folder, beside a case's own `args`.
    pub fn check_args(&self, args: &[String]) -> Vec<OsString> {
        let absolute = |path: PathBuf| crate::project::resolve(&path).into_os_string();
        let lacks = |flag: &str| !args.iter().any(|arg| arg.starts_with(flag));
        let mut all = vec!["--policy".into(), absolute(self.policy())];
        all.extend(lacks("--no-builtin").then(|| "--no-builtin".into()));
        all.extend((self.is_rego() && lacks("--namespace") && lacks("--all-")).then(|| "--all-namespaces".into()));
        all.extend(
            self.data().filter(|_| lacks("--data")).into_iter().flat_map(|data| ["--data".into(), absolute(data)]),
        );
        all
    }

    /// A source file that changed after the last build.
    pub fn newer_source(&self) -> Option<PathBuf> {
        let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        let built = modified(&self.folder.join(COMPONENT))?;
        let is_source = |path: &Path| path.extension().is_some_and(|end| end == "rs" || end == "py" || end == "js");
        files_below(&self.folder).ok()?.into_iter().find(|path| is_source(path) && modified(path) > Some(built))
    }
}
