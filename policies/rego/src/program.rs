//! Loads the `.rego` files into an engine, and evaluates their rules.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use regorus::unstable::{self as ast, Expr, Module};
use regorus::{Engine, Value};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::lower::lower;
use crate::rules::{self, Rule};
use crate::sections::{self, Reach};
use crate::{builtins, json, log, syntax};

/// What the command line hands over; its `rego.rs` writes this.
#[derive(Deserialize)]
pub struct Settings {
    files: Vec<File>,
    pub namespaces: Vec<String>,
    pub all_namespaces: bool,
    data: Box<RawValue>,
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
    fn new(file: &'a File) -> Result<Self> {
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
    fn refuse_unsupported(&self, functions: &BTreeSet<&str>) -> Result<()> {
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

pub struct Program {
    engine: Engine,
    pub rules: Vec<Rule>,
    pub reach: Reach,
}

impl Program {
    pub fn load(settings: &str) -> Result<Self> {
        let settings: Settings = serde_json::from_str(settings)?;
        let files = settings.files.iter().map(Parsed::new).collect::<Result<Vec<_>>>()?;
        let mut functions = BTreeMap::<_, BTreeSet<_>>::new();
        for file in &files {
            let defined = file.module.policy.iter().filter(|rule| syntax::is_function(rule));
            functions.entry(&file.package).or_default().extend(defined.map(|rule| syntax::root(syntax::head(rule))));
        }

        let mut engine = Engine::new();
        engine.set_policy_length_config(syntax::NO_LENGTH_LIMITS);
        engine.set_gather_prints(true);
        builtins::install(&mut engine)?;
        engine.add_data(json::parse(settings.data.get())?)?;
        for file in &files {
            // Unit tests lie beside policies and call conftest's own built-ins, but are not run.
            if !file.file.path.ends_with("_test.rego") {
                file.refuse_unsupported(&functions[&file.package])?;
            }
            engine.set_rego_v0(!file.module.rego_v1);
            engine.add_policy(file.file.path.clone(), lower(file))?;
        }
        engine.set_rego_v0(false);
        let reach = sections::reach(files.iter().map(|file| &file.module));
        Ok(Self { engine, rules: rules::select(&files, &settings)?, reach })
    }

    /// Finds the errors that need no plan.
    pub fn compile(&mut self) -> Result<()> {
        self.engine.eval_query("true".into(), false).map(drop)
    }

    /// The value of each rule that no `exception` names.
    pub fn evaluate(&mut self, input: Value) -> Result<Vec<(Rule, Value)>> {
        // One query, so that helper rules are evaluated once. A comprehension survives an undefined rule.
        let parts = self.rules.iter().map(|Rule { package, name, .. }| {
            format!("[[value | value := {package}.{name}], {{name | name := {package}.exception[_][_]}}]")
        });
        let query = format!("[{}]", parts.collect::<Vec<_>>().join(",\n"));
        self.engine.set_input(input);
        let answer = self.engine.eval_query(query, false);
        self.engine.take_prints()?.iter().for_each(|line| log(line));
        let answer = answer?.result.pop().and_then(|mut result| result.expressions.pop());
        let answer = answer.ok_or_else(|| anyhow!("the rules gave no answer"))?.value;

        let mut values = Vec::new();
        for (position, rule) in self.rules.iter().enumerate() {
            if answer[position][1].as_set()?.contains(&rule.suffix.as_str().into()) {
                log(&format!("an exception turns off {}", rule.id));
            } else {
                values.push((rule.clone(), answer[position][0][0].clone()));
            }
        }
        Ok(values)
    }
}
