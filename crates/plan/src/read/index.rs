//! Builds a plan's index from its parsed outline, and collects what it marks as sensitive.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::error::PlanError;
use super::schema::{ConfiguredModule, Document, Entry, Module, ShownState, text};
use crate::address::{Address, Resource, ResourceMode};
use crate::configuration::{Call, Configuration};
use crate::context::{StoredObject, StoredState};
use crate::model::{Action, Change, Instance, Object, ValuesId};
use crate::plan::{Plan, Span, Values};
use crate::redact::{Found, Origins, in_document, mask_of, under_mask};
use crate::value::Value;

struct Indexer<'a> {
    input: &'a str,
    values: Vec<Values>,
    found: Found,
    configuration: Configuration,
    /// The blocks of the random provider that a secret is made from.
    generators: BTreeSet<String>,
}

/// `whole` is the text of `document`, a part of `input`.
pub fn index(
    input: &Arc<String>,
    whole: &str,
    document: Document<'_>,
    format_version: String,
    found: Found,
) -> Result<Plan, PlanError> {
    let mut indexer = Indexer {
        input,
        values: Vec::new(),
        found,
        configuration: Configuration::default(),
        generators: BTreeSet::new(),
    };
    let lists_changes = document.resource_changes.is_some();
    let changes = indexer.changes(document.resource_changes)?;
    let drift = indexer.changes(document.resource_drift)?;

    let (prior_outputs, prior) =
        document.prior_state.and_then(|state| state.values).map(|v| (v.outputs, v.root_module)).unzip();
    let prior = prior.flatten().map(Module::flatten).unwrap_or_default();
    let mut prior = prior.into_iter().map(|entry| indexer.object(entry)).collect::<Result<Vec<_>, _>>()?;
    prior.sort_by(|a, b| a.instance.place().cmp(&b.instance.place()));

    let (planned_outputs, planned) = document.planned_values.map(|values| (values.outputs, values.root_module)).unzip();
    let planned = planned.map(|root| root.map(Module::flatten).unwrap_or_default());
    // The tools list every planned resource among the changes, if only as a no-op.
    let is_managed = |entry: &Entry<'_>| entry.mode.as_deref() == Some("managed");
    if !lists_changes && document.errored != Some(true) && planned.iter().flatten().any(is_managed) {
        return Err(PlanError::NoChanges);
    }
    for entry in planned.iter().flatten() {
        collect_masked(text(entry.values), text(entry.sensitive_values), &mut indexer.found);
    }

    let deferred = document.deferred_changes.unwrap_or_default();
    let small_parts = [
        prior_outputs.flatten(),
        planned_outputs.flatten(),
        document.output_changes,
        document.action_invocations,
        document.deferred_action_invocations,
    ];
    for part in small_parts.into_iter().flatten().chain(deferred.iter().copied()) {
        indexer.collect_marked(part.get());
    }
    if let Some(configuration) = document.configuration {
        let providers = Value::parse(text(configuration.provider_config));
        if let Some(root) = configuration.root_module {
            indexer.configuration.root_variables = indexer.span(text(root.variables));
            let origins = indexer.module("", root, &providers);
            origins.in_values(&mut Value::parse(text(document.variables)), "value", &mut indexer.found);
        }
        indexer.collect_generated(&prior);
    }

    Ok(Plan {
        input: Arc::clone(input),
        whole: indexer.span(whole),
        format_version,
        tool_version: document.terraform_version.unwrap_or_default(),
        errored: document.errored.unwrap_or_default(),
        complete: document.complete,
        deferred_changes: deferred.len() as u32,
        planned_resources: planned.map(|entries| entries.len() as u32),
        changes,
        drift,
        prior,
        values: indexer.values,
        configuration: indexer.configuration,
        found: indexer.found,
    })
}

impl Indexer<'_> {
    fn span(&self, part: &str) -> Span {
        Span::of(part, self.input)
    }

    fn add(&mut self, instance: &Instance, values: &str, unknown: &str, masks: [&str; 2]) -> ValuesId {
        // Most masks mark nothing, and are then never parsed.
        let marking = |mask: &str| if mask.contains("true") { self.span(mask) } else { Span::default() };
        let entry = Values {
            in_state: false,
            resource_type: instance.resource_type.as_str().into(),
            text: self.span(values),
            unknown: marking(unknown),
            masks: masks.map(marking),
        };
        entry.masks.iter().for_each(|mask| collect_masked(values, mask.in_text(self.input), &mut self.found));
        self.values.push(entry);
        (self.values.len() - 1) as ValuesId
    }

    fn collect_marked(&mut self, part: &str) {
        if part.contains("sensitive") {
            in_document("", &mut Value::parse(part), &mut self.found);
        }
    }

    fn changes(&mut self, entries: Option<Vec<Entry<'_>>>) -> Result<Vec<Change>, PlanError> {
        let mut changes =
            entries.into_iter().flatten().map(|entry| self.change(entry)).collect::<Result<Vec<_>, _>>()?;
        changes.sort_by(|a, b| (a.instance.place(), &a.actions).cmp(&(b.instance.place(), &b.actions)));
        Ok(changes)
    }

    fn change(&mut self, mut entry: Entry<'_>) -> Result<Change, PlanError> {
        let instance = instance(&mut entry)?;
        // An entry without a change has no actions, and so an unrecognised one.
        let change = entry.change.unwrap_or_default();
        let actions = change.actions.join(",");
        let action = Action::from_words(&actions);
        // Terraform marks a secret on one side only when its mark is new or gone.
        let masks = [text(change.before_sensitive), text(change.after_sensitive)];
        let unknown = text(change.after_unknown);
        let has_after = change.after.is_some() || unknown.contains("true");
        Ok(Change {
            before: change.before.map(|before| self.add(&instance, before.get(), "", masks)),
            after: has_after.then(|| self.add(&instance, text(change.after), unknown, masks)),
            previous_address: entry
                .previous_address
                .map(|text| Address::parse(&text).map_or(text, |old| old.to_string())),
            reason: entry.action_reason,
            importing: change.importing.is_some(),
            replace_paths: change.replace_paths.unwrap_or_default(),
            instance,
            action,
            actions,
        })
    }

    fn object(&mut self, mut entry: Entry<'_>) -> Result<Object, PlanError> {
        let instance = instance(&mut entry)?;
        Ok(Object { values: self.add(&instance, text(entry.values), "", [text(entry.sensitive_values), ""]), instance })
    }

    /// `prefix` is the module's address without keys and with a final dot, or empty at the root.
    fn module(&mut self, prefix: &str, module: ConfiguredModule<'_>, providers: &Value<'_>) -> Origins {
        let mut origins = Origins::default();
        let if_marked =
            |raw| Value::parse(Some(text(raw)).filter(|part| part.contains("sensitive")).unwrap_or_default());
        origins.add_declared(&if_marked(module.variables), &if_marked(module.outputs));
        let is_here = |provider: &&Value<'_>| {
            provider.get("module_address").and_then(Value::text).unwrap_or_default() == prefix.trim_end_matches('.')
        };
        providers
            .members()
            .iter()
            .map(|(_, provider)| provider)
            .filter(is_here)
            .for_each(|provider| origins.add_credentials(provider));
        self.collect_marked(text(module.outputs));
        self.configuration.resources.push((prefix.to_owned(), self.span(text(module.resources))));

        for (name, call) in module.module_calls.into_iter().flatten() {
            let declared = text(call.module.as_ref().and_then(|module| module.variables));
            let members = [
                ("count_expression", call.count_expression),
                ("depends_on", call.depends_on),
                ("expressions", call.expressions),
                ("for_each_expression", call.for_each_expression),
                ("source", call.source),
                ("version_constraint", call.version_constraint),
            ];
            let members = members.into_iter().filter_map(|(key, raw)| Some((key, self.span(raw?.get())))).collect();
            let address = format!("{prefix}module.{name}");
            let called = call.module.map(|inner| self.module(&format!("{address}."), inner, providers));
            if let Some(called) = called.filter(Origins::has_variables) {
                let mut arguments = Value::parse(text(call.expressions));
                origins.add_call(&arguments, &called);
                called.in_values(&mut arguments, "constant_value", &mut self.found);
            }
            self.configuration.calls.insert(address, Call { members, declared: self.span(declared) });
        }
        if origins.has_variables() {
            origins.in_values(&mut Value::parse(text(module.variables)), "default", &mut self.found);
        }
        self.generators.extend(origins.generators.iter().map(|block| format!("{prefix}{block}")));
        origins
    }

    /// Collects what the random provider generated for a secret. It marks only `random_password`.
    fn collect_generated(&mut self, prior: &[Object]) {
        const RESULTS: &str = r#"{"b64_std":true,"b64_url":true,"dec":true,"hex":true,"id":true,"result":true}"#;
        for object in prior
            .iter()
            .filter(|object| matches!(&*object.instance.resource_type, "random_id" | "random_string" | "random_uuid"))
        {
            let block = Address::parse(&object.instance.address).map(|address| address.without_keys().to_string());
            if block.is_some_and(|block| self.generators.contains(&block)) {
                collect_masked(self.values[object.values as usize].text.in_text(self.input), RESULTS, &mut self.found);
            }
        }
    }
}

/// Collects the secrets that `mask` marks in `values`, parsing only the attributes that hold them.
pub fn collect_masked(values: &str, mask: &str, found: &mut Found) {
    if mask.contains("true") {
        let mask = Value::parse(mask);
        let marked = |key: &str| mask == Value::Bool(true) || mask_of(&mask, key).is_some_and(Value::marks_anything);
        under_mask("", &mut Value::parse_members(values, &marked), &mask, found);
    }
}

/// Joins the address and the separate parts: 0.12 cuts addresses short, and trimmed plans drop parts.
fn instance(entry: &mut Entry<'_>) -> Result<Instance, PlanError> {
    let Address { modules, resource } = entry.address.as_deref().and_then(Address::parse).unwrap_or_default();
    let module = match entry.module_address.take().filter(|_| modules.is_empty()) {
        Some(text) => Address::parse(&text).map_or(text, |module| module.to_string()),
        None => Address { modules, resource: None }.to_string(),
    };
    let stated_type = entry.resource_type.take();
    let mut resource = match resource {
        Some(resource) => resource,
        None => Resource {
            mode: ResourceMode::Managed,
            resource_type: stated_type.clone().ok_or(PlanError::Nameless)?,
            label: entry.name.take().or(entry.address.take()).ok_or(PlanError::Nameless)?,
            key: None,
        },
    };
    resource.mode = entry.mode.as_deref().map_or(resource.mode, ResourceMode::from_word);
    resource.key = resource.key.or(entry.index.take());
    let deposed = entry.deposed.take().filter(|key| !key.is_empty());
    let instance = Instance::new(module, resource, deposed, entry.provider_name.take().unwrap_or_default());
    Ok(Instance { resource_type: stated_type.unwrap_or(instance.resource_type), ..instance })
}

impl Instance {
    /// Orders by address, with `[2]` before `[10]`.
    pub(crate) fn place(&self) -> impl Ord {
        (&self.module, !self.managed, &self.resource_type, &self.label, &self.key, &self.deposed)
    }
}

impl StoredState {
    /// Reads the output of `show -json` for a state.
    pub fn from_shown(json: &str) -> Result<Self, PlanError> {
        let shown: ShownState<'_> = serde_json::from_str(json).map_err(|error| PlanError::from_json(&error, 0))?;
        let (outputs, root) = shown.values.map(|values| (values.outputs, values.root_module)).unzip();
        let stored = |mut entry: Entry<'_>| {
            let json = |raw| Some(text(raw)).filter(|text| !text.is_empty()).unwrap_or("{}").to_owned();
            Ok(StoredObject {
                values: json(entry.values),
                sensitive: json(entry.sensitive_values),
                instance: instance(&mut entry)?,
            })
        };
        let outputs = Value::parse(text(outputs.flatten()));
        let sensitive =
            outputs.members().iter().filter(|(_, output)| output.get("sensitive") == Some(&Value::Bool(true)));
        Ok(Self {
            revision: None,
            objects: root.flatten().into_iter().flat_map(Module::flatten).map(stored).collect::<Result<_, _>>()?,
            sensitive_outputs: sensitive.filter_map(|(_, output)| output.get("value").map(Value::to_json)).collect(),
        })
    }
}
