//! The `.rego` files, as they arrive and parsed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use regorus::unstable::{self as ast, Expr, Module};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{builtins, syntax};

/// What the command line hands over; its `rego.rs` writes this.
#[derive(Deserialize)]
pub struct Settings {
    pub files: Vec<File>,
    pub namespaces: Vec<String>,
    pub all_namespaces: bool,
    pub data: Box<RawValue>,
}

#[derive(Deserialize)]
pub struct File {
    pub path: String,
    pub text: String,
    /// Each METADATA block, by the line that follows it.
    annotations: BTreeMap<u32, serde_json::Value>,
}

pub struct Parsed<'a> {
    pub file: &'a File,
    pub module: Module,
    pub package: Vec<String>,
}

impl<'a> Parsed<'a> {
    pub fn new(file: &'a File) -> Result<Self> {
        anyhow::ensure!(!file.text.contains('\0'), "{} is not text", file.path);
        let module = syntax::parse(&file.path, &file.text)?;
        let package = syntax::path(&module.package.refr).map(|parts| parts.into_iter().map(String::from).collect());
        let package = package.ok_or_else(|| syntax::error_at(&module.package.span, "invalid package name"))?;
        Ok(Self { file, module, package })
    }

    pub fn reference(&self) -> String {
        self.package.iter().fold("data".into(), |path, part| format!("{path}[{}]", serde_json::json!(part)))
    }

    pub fn annotation(&self, rule: &ast::Rule) -> Option<&serde_json::Value> {
        self.file.annotations.get(&rule.span().line)
    }

    /// Refuses what is known to be missing, even in a branch that today's plan does not take.
    pub fn refuse_unsupported(&self, functions: &BTreeSet<&str>) -> Result<()> {
        let mut faults = Vec::new();
        for rule in self.module.policy.iter().filter(|rule| !syntax::root(syntax::head(rule)).starts_with("test_")) {
            syntax::walk(rule, &mut |expr| {
                faults.extend(self.unsupported(expr, functions).map(|fault| (expr.span(), fault)));
                true
            });
        }
        for import in &self.module.imports {
            faults.extend(self.unsupported(&import.refr, functions).map(|fault| (&import.span, fault)));
        }
        let first = faults.into_iter().min_by_key(|(span, _)| span.start);
        first.map_or(Ok(()), |(span, fault)| Err(syntax::error_at(span, &fault)))
    }

    fn unsupported(&self, expr: &Expr, functions: &BTreeSet<&str>) -> Option<String> {
        if syntax::path(expr).is_some_and(|path| path.starts_with(&["data", "conftest"])) {
            return Some("`data.conftest` is not available: a policy is not told which file it checks".into());
        }
        let name = builtins::called(expr)?;
        let root = name.split('.').next()?;
        let imported = self.module.imports.iter().any(|import| match &import.r#as {
            Some(alias) => alias.text() == root,
            None => syntax::path(&import.refr).is_some_and(|path| path[0] == "data" && path.last() == Some(&root)),
        });
        let known = root == "data" || imported || functions.contains(root) || builtins::exists(&name);
        (!known).then(|| format!("`{name}` is neither a function of the policy nor a built-in that planvet supports"))
    }
}
