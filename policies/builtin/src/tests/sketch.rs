//! Writes small plans. In planned values, `"?"` stands for an unknown.

use planvet_sdk::testing::Test;
pub use planvet_sdk::testing::model::finding::{Finding, Fix, Level};
use planvet_sdk::testing::model::{Address, Step};
pub use serde_json::{Value as Json, json};

pub fn change(address: &str, actions: &[&str], before: Json, after: Json) -> Json {
    let mut module = Address::parse(address).unwrap();
    let resource = module.resource.take().unwrap();
    let mode = if resource.to_string().starts_with("data.") { "data" } else { "managed" };
    let mut entry = json!({
        "address": address, "mode": mode, "type": resource.resource_type, "name": resource.label,
        "provider_name": "registry.terraform.io/acme/acme",
        "change": {"actions": actions, "before": before, "after": known(&after), "after_unknown": unknown(&after)},
    });
    if !module.modules.is_empty() {
        entry["module_address"] = module.to_string().into();
    }
    match resource.key {
        Some(Step::Index(index)) => entry["index"] = index.into(),
        Some(Step::Key(key)) => entry["index"] = key.into(),
        None => {}
    }
    entry
}

fn known(value: &Json) -> Json {
    match value {
        Json::Object(map) => {
            map.iter().filter(|(_, item)| *item != "?").map(|(key, item)| (key, known(item))).collect()
        }
        Json::Array(items) => items.iter().map(known).collect(),
        _ if value == "?" => Json::Null,
        _ => value.clone(),
    }
}

fn unknown(value: &Json) -> Json {
    match value {
        Json::Object(map) => map.iter().map(|(key, item)| (key, unknown(item))).collect(),
        Json::Array(items) => items.iter().map(unknown).collect(),
        _ => (value == "?").into(),
    }
}

pub fn create(address: &str, after: Json) -> Json {
    change(address, &["create"], Json::Null, after)
}

pub fn delete(address: &str, before: Json) -> Json {
    change(address, &["delete"], before, Json::Null)
}

pub fn update(address: &str, before: Json, after: Json) -> Json {
    change(address, &["update"], before, after)
}

pub fn untouched(address: &str, values: Json) -> Json {
    change(address, &["no-op"], values.clone(), values)
}

pub fn replace(address: &str, paths: Json, before: Json, after: Json) -> Json {
    let mut entry = change(address, &["delete", "create"], before, after);
    entry["change"]["replace_paths"] = paths;
    because("replace_because_cannot_update", entry)
}

pub fn because(reason: &str, mut entry: Json) -> Json {
    entry["action_reason"] = reason.into();
    entry
}

/// A `configuration` entry.
pub fn block(address: &str, expressions: Json) -> Json {
    let resource = Address::parse(address).unwrap().resource.unwrap();
    let mode = if address.starts_with("data.") { "data" } else { "managed" };
    json!({"address": address, "mode": mode, "type": resource.resource_type, "name": resource.label, "expressions": expressions})
}

pub fn plan(changes: &[Json]) -> Json {
    json!({"format_version": "1.2", "planned_values": {}, "resource_changes": changes})
}

pub fn configured(changes: &[Json], blocks: &[Json]) -> Json {
    let mut plan = plan(changes);
    plan["configuration"] = json!({"root_module": {"resources": blocks}});
    plan
}

/// Runs one rule, after `prepare` has added settings or evidence.
pub fn check_with(rule: &str, plan: &Json, prepare: impl FnOnce(Test) -> Test) -> Vec<Finding> {
    prepare(Test::from_json(plan.to_string()).unwrap()).only(rule).check(&crate::rules::policy()).unwrap()
}

pub fn check(rule: &str, plan: &Json) -> Vec<Finding> {
    check_with(rule, plan, |test| test)
}

pub fn addresses(findings: &[Finding]) -> Vec<&str> {
    findings.iter().filter_map(|finding| finding.address.as_deref()).collect()
}

pub fn levels(findings: &[Finding]) -> Vec<Level> {
    findings.iter().map(|finding| finding.level).collect()
}
