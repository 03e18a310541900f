//! The Rego interpreter as a policy: runs conftest's `deny`, `violation` and `warn` rules.
//!
//! Its rules are whatever the `.rego` files hold, so it sits on the WIT and not on the SDK.
//! The files arrive in the settings; see [`sources::Settings`].

mod address;
mod builtins;
mod json;
mod lower;
mod program;
mod results;
mod rules;
mod sections;
mod sources;
mod syntax;

use std::cell::LazyCell;

use regorus::Value;

use crate::address::Addresses;
use crate::bindings::planvet::policy::metadata::{Description, Phase, Rule};
use crate::bindings::planvet::policy::plan;
use crate::bindings::planvet::policy::report::{self, Finding, Level, log};
use crate::program::Program;
use crate::sections::Reach;

#[allow(unsafe_code)]
mod bindings {
    use super::Rego;

    wit_bindgen::generate!({ path: "../../wit", world: "policy" });
    export!(Rego);
}

struct Rego;

impl bindings::Guest for Rego {
    fn describe(settings: String) -> Result<Description, String> {
        let mut program = load(&settings)?;
        program.compile().map_err(explain)?;
        let rules = program.rules.into_iter().map(|rule| Rule {
            level: if rule.blocks { Level::Error } else { Level::Warning },
            phase: Phase::Planned,
            summary: rule.summary(),
            docs: rule.docs(),
            id: rule.id,
            data_loss: false,
            settings: None,
        });
        Ok(Description { name: "rego".into(), rules: rules.collect() })
    }

    fn check(settings: String, rules: Vec<String>) -> Result<(), String> {
        let mut program = load(&settings)?;
        program.rules.retain(|rule| rules.contains(&rule.id));
        let input = input(&program.reach).map_err(explain)?;
        let addresses = LazyCell::new(|| {
            Addresses::new(plan::changes().into_iter().chain(plan::drift()).map(|change| change.instance.address))
        });
        for (rule, value) in program.evaluate(input).map_err(explain)? {
            for message in results::messages(&rule, &value).map_err(explain)? {
                let address = message.names.iter().chain([&message.text]).find_map(|text| addresses.first_in(text));
                report::emit(&Finding {
                    rule: rule.id.clone(),
                    level: message.doubtful.then_some(Level::Warning),
                    address,
                    attribute: Vec::new(),
                    message: message.text,
                    outcome: None,
                    cure: None,
                    evidence: Vec::new(),
                    effects: Vec::new(),
                    fixes: Vec::new(),
                    consequence: false,
                    group: None,
                });
            }
        }
        // The instance is about to be thrown away, so freeing the plan value by value is wasted time.
        std::mem::forget(program);
        Ok(())
    }
}

fn load(settings: &str) -> Result<Program, String> {
    std::panic::set_hook(Box::new(|panic| report::abort(&panic.to_string())));
    Program::load(settings).map_err(explain)
}

/// The plan, or as much of it as the policies can reach.
fn input(reach: &Reach) -> anyhow::Result<Value> {
    let Reach::Sections(names) = reach else {
        log("reading the whole plan, because a rule uses `input` as a whole");
        return json::parse(&plan::document());
    };
    let sections = names.iter().filter_map(|name| Some((name, plan::section(name)?)));
    let sections = sections.map(|(name, text)| Ok((Value::from(name.as_str()), json::parse(&text)?)));
    Ok(sections.collect::<anyhow::Result<regorus::value::Object>>()?.into())
}

fn explain(error: anyhow::Error) -> String {
    syntax::one_line(&format!("{error:#}"))
}
