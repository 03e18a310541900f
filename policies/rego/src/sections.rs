//! Proves which top-level sections of the plan the policies can reach, so that the rest stay unread.

use std::collections::BTreeSet;

use regorus::unstable::{Expr, Module};

use crate::syntax;

pub enum Reach {
    Sections(BTreeSet<String>),
    Everything,
}

/// Any mention of `input` that does not name one section counts as a use of them all.
pub fn reach<'a>(modules: impl Iterator<Item = &'a Module>) -> Reach {
    let mut sections = BTreeSet::new();
    let mut everything = false;
    for module in modules {
        let mut names = vec!["input"];
        for import in module.imports.iter().filter(|import| syntax::root(&import.refr) == "input") {
            match syntax::path(&import.refr).as_deref() {
                Some([_]) => names.extend(import.r#as.as_ref().map(|alias| alias.text())),
                Some([_, section, ..]) => sections.extend([*section]),
                _ => everything = true,
            }
        }
        let is_input = |expr: &Expr| matches!(expr, Expr::Var { span, .. } if names.contains(&span.text()));
        for rule in &module.policy {
            syntax::walk(rule, &mut |expr| match syntax::field(expr) {
                Some((parent, section)) if is_input(parent) => {
                    sections.insert(section);
                    false
                }
                _ => {
                    everything |= is_input(expr);
                    true
                }
            });
        }
    }
    if everything { Reach::Everything } else { Reach::Sections(sections.into_iter().map(String::from).collect()) }
}
