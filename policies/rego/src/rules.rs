//! Picks out the rules that conftest would run.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use regorus::unstable::{self as ast, Expr, RuleHead};

use crate::sources::{Parsed, Settings};
use crate::syntax;

/// All the definitions of one name, such as `deny_public`, in one package.
#[derive(Clone)]
pub struct Rule {
    /// `package.name`.
    pub id: String,
    /// The package as a reference into `data`.
    pub package: String,
    pub name: String,
    /// The word by which `exception` names it. Empty for plain `deny`.
    pub suffix: String,
    pub blocks: bool,
    definitions: Vec<Definition>,
}

#[derive(Clone)]
struct Definition {
    place: String,
    title: Option<String>,
    description: Option<String>,
}

impl Rule {
    pub fn summary(&self) -> String {
        let titles: Vec<_> = self.definitions.iter().filter_map(|definition| definition.title.as_deref()).collect();
        if titles.is_empty() {
            return format!("The Rego rule {}", self.id);
        }
        titles.join("; ").split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn docs(&self) -> String {
        let paragraphs = self.definitions.iter().map(|Definition { place, title, description }| {
            // A lone title is already the summary.
            let title = title.iter().filter(|_| self.definitions.len() > 1).map(|title| format!("**{title}**"));
            let parts = title.chain(description.clone()).chain([format!("Defined at `{place}`.")]);
            parts.map(|part| part.trim().to_owned()).collect::<Vec<_>>().join("\n\n")
        });
        paragraphs.collect::<Vec<_>>().join("\n\n")
    }
}

/// The rules of the chosen namespaces. One without rules is an error, where conftest would pass.
pub fn select(files: &[Parsed], settings: &Settings) -> Result<Vec<Rule>> {
    let mut rules = BTreeMap::new();
    let mut with_rules = BTreeSet::new();
    for file in files {
        let namespace = file.package.join(".");
        for definition in file.module.policy.iter().filter(|rule| !syntax::is_function(rule)) {
            let name = syntax::root(syntax::head(definition));
            let Some((blocks, suffix)) = classify(name) else { continue };
            with_rules.insert(namespace.clone());
            if !settings.all_namespaces && !settings.namespaces.contains(&namespace) {
                continue;
            }
            refuse_object_rule(definition, name)?;
            let allowed = |character: char| character.is_ascii_alphanumeric() || "-_./".contains(character);
            let rule = rules.entry((&file.package, name)).or_insert_with(|| Rule {
                id: format!("{namespace}.{name}").replace(|character| !allowed(character), "-"),
                package: file.reference(),
                name: name.to_owned(),
                suffix: suffix.to_owned(),
                blocks,
                definitions: Vec::new(),
            });
            let text = |key| Some(file.annotation(definition)?.get(key)?.as_str()?.to_owned());
            rule.definitions.push(Definition {
                place: format!("{}:{}", file.file.path, definition.span().line),
                title: text("title"),
                description: text("description"),
            });
        }
    }
    if with_rules.is_empty() {
        bail!("no Rego file has a `deny`, `violation` or `warn` rule");
    }
    let empty = settings.namespaces.iter().find(|namespace| !with_rules.contains(*namespace));
    if let Some(empty) = empty.filter(|_| !settings.all_namespaces) {
        let others = Vec::from_iter(with_rules).join(", ");
        bail!(
            "the namespace `{empty}` has no `deny`, `violation` or `warn` rule; \
             pass --all-namespaces, or --namespace with one of: {others}"
        );
    }
    Ok(rules.into_values().collect())
}

/// Whether a name is that of a failure or of a warning, and its suffix.
fn classify(name: &str) -> Option<(bool, &str)> {
    let (kind, suffix) = name.split_once('_').unwrap_or((name, ""));
    let well_formed = kind == name || suffix.split('_').all(|word| !word.is_empty());
    (well_formed && ["deny", "violation", "warn"].contains(&kind)).then_some((kind != "warn", suffix))
}

/// `deny[msg] if` looks like a set of messages, but makes an object, which holds none.
fn refuse_object_rule(rule: &ast::Rule, name: &str) -> Result<()> {
    match rule {
        ast::Rule::Spec { span, head: RuleHead::Compr { refr, assign: None, .. }, .. }
            if matches!(**refr, Expr::RefBrack { .. }) =>
        {
            Err(syntax::error_at(span, &format!("`{name}[...] if` gives no messages; write `{name} contains ... if`")))
        }
        _ => Ok(()),
    }
}
