//! The source of v1.0.0.wasm, for reading only. Never rebuild it: the point is that old bytes keep running.
//! It calls every import of planvet:policy@1.0.0 and reports a part of each answer.

wit_bindgen::generate!({ world: "policy" });

use planvet::policy::metadata::{Phase, Rule};
use planvet::policy::plan;
use planvet::policy::report::{self, Adoption, Assignment, Effect, Evidence, Finding, Fix, Level, Move};
use planvet::policy::types::Step;

struct Frozen;
export!(Frozen);

fn finding(message: String) -> Finding {
    Finding {
        rule: "frozen".into(),
        level: None,
        address: None,
        attribute: vec![],
        message,
        outcome: None,
        cure: None,
        evidence: vec![],
        effects: vec![],
        fixes: vec![],
        consequence: false,
        group: None,
    }
}

macro_rules! tell {
    ($name:literal, $answer:expr) => {
        report::emit(&finding(format!("{}: {:?}", $name, $answer)))
    };
}

impl Guest for Frozen {
    fn describe(_settings: String) -> Result<Description, String> {
        let rule = Rule {
            id: "frozen".into(),
            level: Level::Warning,
            phase: Phase::Planned,
            summary: "Calls every import".into(),
            docs: "Built against 1.0.0.".into(),
            data_loss: false,
            settings: Some(r#"{"abort":false}"#.into()),
        };
        Ok(Description { name: "frozen".into(), rules: vec![rule] })
    }

    fn check(settings: String, rules: Vec<String>) -> Result<(), String> {
        if settings.contains("true") {
            report::abort("asked to abort");
            core::arch::wasm32::unreachable();
        }
        report::log(&format!("running {rules:?}"));
        let changes = plan::changes();
        let (change, (before, after)) =
            changes.iter().find_map(|change| Some((change, change.before.zip(change.after)?))).ok_or("no update")?;
        let address = change.instance.address.clone();
        let identity = plan::identify(before);
        let id = || vec![Step::Key("id".into())];

        tell!("summary", plan::summary());
        tell!("changes", changes.iter().map(|one| (&one.instance, one.action, &one.replace_paths)).collect::<Vec<_>>());
        tell!("drift", plan::drift().iter().map(|one| (&one.instance.address, one.action)).collect::<Vec<_>>());
        tell!("prior", plan::prior().iter().map(|object| &object.instance.address).collect::<Vec<_>>());
        tell!("read", plan::read(before, &id()));
        tell!("diff", plan::diff(before, after));
        tell!("identify", identity);
        tell!("holders", plan::holders(&Vec::from_iter(identity.id.clone())));
        tell!("configuration", plan::configuration(&address));
        tell!("configured-resources", plan::configured_resources());
        tell!("provider-version", plan::provider_version(&change.instance.provider));
        tell!("state", plan::state().map(|state| (state.revision, state.objects.len())));
        tell!("inventory", plan::inventory());
        tell!("history", plan::history());
        tell!("section", plan::section("format_version"));
        tell!("document", plan::document().contains("\"resource_changes\""));

        let moved = || Move { source: "old.name".into(), target: address.clone() };
        report::emit(&Finding {
            level: Some(Level::Error),
            address: Some(address.clone()),
            attribute: vec![Step::Key("list".into()), Step::Index(0)],
            outcome: Some("an outcome".into()),
            cure: Some("a cure".into()),
            evidence: vec![Evidence { label: "a label".into(), before: Some("one".into()), after: None }],
            effects: vec![
                Effect { address: address.clone(), what: "an effect".into(), parent: None },
                Effect { address: "other.name".into(), what: "its effect".into(), parent: Some(0) },
            ],
            fixes: vec![
                Fix::Moved(moved()),
                Fix::StateMove(moved()),
                Fix::Adopt(Adoption { address: address.clone(), id: "an-id".into() }),
                Fix::Replace(address.clone()),
                Fix::Assign(Assignment { path: id(), value: "1".into() }),
            ],
            group: Some("a group".into()),
            ..finding("emit: every field".into())
        });
        Ok(())
    }
}
