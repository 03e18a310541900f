use planvet_sdk::prelude::*;
use serde::{Deserialize, Serialize};

use crate::pattern;
use crate::stack::called;

pub struct ProtectedResource;

#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    addresses: Vec<String>,
    types: Vec<String>,
}

impl Rule for ProtectedResource {
    type Settings = Settings;
    const ID: &str = "protected-resource";
    const SUMMARY: &str = "A resource that you listed as protected is deleted, replaced or forgotten";
    // The user's word that it must stay outweighs a waiver for whatever causes its loss.
    const DATA_LOSS: bool = true;
    const DOCS: &str = r#"
## What it does

Reports a delete, replace or forget of an object whose address or type you listed, with `--destroy` too. An object that
a `moved` block takes away from a listed address is still protected in that plan.

## Why it matters

`prevent_destroy` disappears with the block that it stands in, and cannot be set on another team's module.

## Example

Someone removes `module.ledger` from the configuration.

## Fix

Undo the change, or waive the finding with a reason.

## Settings

In both lists only `*` is special; brackets and quotes are literal. A resource covers its instances, and a module all
that lies in it.

```toml
[rules.protected-resource.settings]
addresses = ["module.ledger", "aws_subnet.private[0]", 'module.tenant["prod-*"]']
types = ["aws_kms_*"]
```
"#;

    fn validate(settings: &Settings) -> Result<(), String> {
        pattern::validate("addresses", &settings.addresses).and(pattern::validate("types", &settings.types))
    }

    fn check_change(change: &Change, cx: &Context<Self>) {
        let (fate, outcome) = match change.action {
            Action::Delete => ("deleted", "The apply destroys it."),
            action if action.replaces() => ("replaced", "The apply destroys it and makes a new one."),
            action if action.forgets() => ("forgotten", "The apply drops it from the state, and nothing manages it."),
            _ => return,
        };
        let addresses = || [Some(&change.address), change.previous_address.as_ref()].into_iter().flatten();
        let by_address =
            cx.settings.addresses.iter().find(|own| addresses().any(|address| pattern::covers(own, address)));
        let by_type = || cx.settings.types.iter().find(|own| pattern::matches(own, &change.resource_type));
        if let Some(pattern) = by_address.or_else(by_type) {
            cx.report(
                Finding::new(format!("{} is {fate}, but {pattern} is protected", called(change)))
                    .at(&change.address)
                    .attribute(change.replace_paths.first().cloned().unwrap_or_default())
                    .consequence()
                    .outcome(outcome)
                    .cure("Undo the change, or waive this finding with a reason."),
            );
        }
    }
}
