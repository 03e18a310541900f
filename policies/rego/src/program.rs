//! Loads the `.rego` files into an engine, and evaluates their rules.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use regorus::{Engine, Value};

use crate::lower::lower;
use crate::rules::{self, Rule};
use crate::sections::{self, Reach};
use crate::sources::{Parsed, Settings};
use crate::{builtins, json, log, syntax};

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
