//! The parts of plan JSON that are indexed. Attribute values stay unparsed.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::path::{Path, Step};

pub type Raw<'a> = Option<&'a RawValue>;

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Document<'a> {
    pub format_version: Raw<'a>,
    pub terraform_version: Option<String>,
    pub errored: Option<bool>,
    pub complete: Option<bool>,
    pub variables: Raw<'a>,
    pub planned_values: Option<StateValues<'a>>,
    pub resource_changes: Option<Vec<Entry<'a>>>,
    pub resource_drift: Option<Vec<Entry<'a>>>,
    pub deferred_changes: Option<Vec<&'a RawValue>>,
    pub output_changes: Raw<'a>,
    pub action_invocations: Raw<'a>,
    pub deferred_action_invocations: Raw<'a>,
    pub prior_state: Option<ShownState<'a>>,
    pub configuration: Option<Configuration<'a>>,
    // These tell look-alikes apart.
    pub values: Option<IgnoredAny>,
    pub lineage: Option<IgnoredAny>,
    pub encryption_version: Option<IgnoredAny>,
    #[serde(rename = "@level")]
    pub log_level: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct ShownState<'a> {
    pub values: Option<StateValues<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct StateValues<'a> {
    pub outputs: Raw<'a>,
    pub root_module: Option<Module<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Module<'a> {
    pub address: Option<String>,
    pub resources: Option<Vec<Entry<'a>>>,
    pub child_modules: Option<Vec<Module<'a>>>,
}

/// A resource instance, with `values` in a state and with `change` in a list of changes.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Entry<'a> {
    pub address: Option<String>,
    pub previous_address: Option<String>,
    pub module_address: Option<String>,
    pub mode: Option<String>,
    #[serde(rename = "type")]
    pub resource_type: Option<String>,
    pub name: Option<String>,
    pub index: Option<Step>,
    pub provider_name: Option<String>,
    #[serde(alias = "deposed_key")]
    pub deposed: Option<String>,
    pub action_reason: Option<String>,
    pub change: Option<Box<Change<'a>>>,
    pub values: Raw<'a>,
    pub sensitive_values: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Change<'a> {
    pub actions: Vec<String>,
    pub before: Raw<'a>,
    pub after: Raw<'a>,
    pub after_unknown: Raw<'a>,
    pub before_sensitive: Raw<'a>,
    pub after_sensitive: Raw<'a>,
    pub replace_paths: Option<Vec<Path>>,
    pub importing: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Configuration<'a> {
    pub provider_config: Raw<'a>,
    pub root_module: Option<ConfiguredModule<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct ConfiguredModule<'a> {
    pub variables: Raw<'a>,
    pub outputs: Raw<'a>,
    pub module_calls: Option<BTreeMap<String, ModuleCall<'a>>>,
    pub resources: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct ModuleCall<'a> {
    pub source: Raw<'a>,
    pub version_constraint: Raw<'a>,
    pub expressions: Raw<'a>,
    pub count_expression: Raw<'a>,
    pub for_each_expression: Raw<'a>,
    pub depends_on: Raw<'a>,
    pub module: Option<ConfiguredModule<'a>>,
}

/// The text of a part; empty where it is missing or null.
pub fn text<'a>(raw: Raw<'a>) -> &'a str {
    raw.map_or("", RawValue::get)
}

impl<'a> Module<'a> {
    /// Each resource here and below, with its module's address.
    pub fn flatten(self) -> Vec<Entry<'a>> {
        let (mut entries, mut pending) = (Vec::new(), vec![self]);
        while let Some(module) = pending.pop() {
            let here = module.resources.into_iter().flatten();
            entries.extend(here.map(|entry| Entry { module_address: module.address.clone(), ..entry }));
            pending.extend(module.child_modules.into_iter().flatten());
        }
        entries
    }
}
