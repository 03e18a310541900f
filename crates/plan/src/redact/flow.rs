//! Follows a secret back through `configuration` to where it came from. Terraform marks a value from the
//! sensitive variable, output or credential onwards, and leaves its origin in clear.

use std::collections::{BTreeMap, BTreeSet};

use super::keys::looks_secret;
use super::marks::{Visit, all_of};
use crate::value::Value;

/// The origins of secrets in one module.
#[derive(Default)]
pub struct Origins {
    /// Variables, each with the attributes that lead to its secret part.
    variables: BTreeMap<String, BTreeSet<Vec<String>>>,
    /// `TYPE.LABEL` of resources of the random provider.
    pub generators: BTreeSet<String>,
}

impl Origins {
    /// Notes where a secret expression's value comes from; `within` leads to the secret part of that value.
    pub fn add(&mut self, expression: &Value<'_>, within: &[String]) {
        // References list each prefix too: `var.a.b`, then `var.a`.
        let all = expression.get("references").map_or(&[][..], Value::items).iter().filter_map(Value::text);
        let parts = |text: &str| -> Vec<String> {
            text.split(['.', '[', ']', '"']).filter(|part| !part.is_empty()).map(str::to_owned).collect()
        };
        let references: Vec<_> = all.map(parts).filter(|parts| parts.len() >= 2).collect();
        let generated = references.iter().filter(|parts| parts[0].starts_with("random_"));
        self.generators.extend(generated.map(|parts| parts[..2].join(".")));
        // An expression of several variables, such as a URL, mostly joins a secret with harmless ones.
        let Some(longest) = references.iter().max_by_key(|parts| parts.len()) else { return };
        if longest[0] == "var" && references.iter().all(|parts| longest.starts_with(parts)) {
            self.variables.entry(longest[1].clone()).or_default().insert([&longest[2..], within].concat());
        }
    }

    /// Notes the origins of the credentials in a provider's configuration.
    pub fn add_credentials(&mut self, part: &Value<'_>) {
        part.items().iter().for_each(|item| self.add_credentials(item));
        for (key, member) in part.members() {
            if looks_secret(key) {
                self.add(member, &[]);
            }
            self.add_credentials(member);
        }
    }

    /// Notes the variables and outputs that a module declares sensitive.
    pub fn add_declared(&mut self, variables: &Value<'_>, outputs: &Value<'_>) {
        let is_sensitive = |(_, declared): &&(_, Value<'_>)| declared.get("sensitive") == Some(&Value::Bool(true));
        for (name, _) in variables.members().iter().filter(is_sensitive) {
            self.variables.entry(name.to_string()).or_default().insert(Vec::new());
        }
        // Outputs are often marked only because of one part, so just what was generated is followed.
        let mut of_outputs = Self::default();
        let expressions =
            outputs.members().iter().filter(is_sensitive).filter_map(|(_, output)| output.get("expression"));
        expressions.for_each(|expression| of_outputs.add(expression, &[]));
        self.generators.append(&mut of_outputs.generators);
    }

    /// Notes the origins of the arguments that a called module uses as secrets.
    pub fn add_call(&mut self, arguments: &Value<'_>, called: &Self) {
        for (name, paths) in &called.variables {
            arguments.get(name).into_iter().for_each(|argument| paths.iter().for_each(|path| self.add(argument, path)));
        }
    }

    /// Whether any variable holds a secret.
    pub fn has_variables(&self) -> bool {
        !self.variables.is_empty()
    }

    /// Visits the secret parts of a map from these variables' names to `{wrapper: value}`.
    pub fn in_values<'a>(&self, values: &mut Value<'a>, wrapper: &str, visit: &mut dyn Visit<'a>) {
        for (name, path) in self.variables.iter().flat_map(|(name, paths)| paths.iter().map(move |path| (name, path))) {
            let value = values.get_mut(name).and_then(|variable| variable.get_mut(wrapper));
            let part = value.and_then(|value| {
                path.iter().try_fold(value, |value, step| match value {
                    Value::List(items) => items.get_mut(step.parse::<usize>().ok()?),
                    map => map.get_mut(step),
                })
            });
            all_of(path.last().unwrap_or(name), part, visit);
        }
    }
}
