//! A policy that was built against planvet:policy@1.0.0 keeps running. tests/frozen has its source.

use crate::support::{Scratch, repository};

fn policy() -> String {
    repository("tests/frozen/v1.0.0.wasm").to_str().unwrap().to_owned()
}

#[test]
fn it_is_never_rebuilt() {
    let run = Scratch::new().planvet(&["policy", "inspect", &policy()]).exits(0);
    let run = run.says("sha256 6dcb82945e6d1600686cf69fe1c80982e4b2c3ec9a40c5b7376bde7ec2f71889").says("70433 bytes");
    run.says("wit planvet:policy@1.0.0").says("import planvet:policy/plan@1.0.0").says("frozen (warning)");
}

#[test]
fn every_import_still_answers() {
    let scratch = Scratch::of_case("aws-instance-type");
    let state = r#"{"version": 4, "lineage": "a-lineage", "serial": 7, "resources": []}"#;
    let inventory = r#"{"types": ["a_b"], "resources": [{"type": "a_b", "id": "an-id"}]}"#;
    scratch.write("state.json", state);
    scratch.write("inventory.json", inventory);
    scratch
        .write(".terraform.lock.hcl", "provider \"registry.terraform.io/hashicorp/aws\" {\n  version = \"6.1.0\"\n}\n");
    scratch.planvet(&["record", "plan.json"]).exits(0);
    let evidence = ["--state", "state.json", "--inventory", "inventory.json", "--verbose"];
    let run = scratch.check(&[&["plan.json", "--no-builtin", "--policy", &policy()][..], &evidence].concat()).exits(1);

    let findings = run.found("frozen");
    for (import, part) in [
        ("summary", r#"format-version: "1.2""#),
        ("changes", "Action::Update"),
        ("drift", "[]"),
        ("prior", "aws_instance."),
        ("read", "i-"),
        ("diff", r#"Step::Key("instance_type")"#),
        ("identify", r#"id: Some("i-"#),
        ("holders", r#"path: [Step::Key("id")]"#),
        ("configuration", "expressions"),
        ("configured-resources", "aws_instance."),
        ("provider-version", r#"Some("6.1.0")"#),
        ("state", r#"lineage: "a-lineage", serial: 7"#),
        ("inventory", r#"id: Some("an-id")"#),
        ("history", r#"Step::Key("instance_type")"#),
        ("section", "1.2"),
        ("document", "true"),
    ] {
        let mut messages = findings.iter().map(|finding| finding["message"].as_str().unwrap());
        let answer = messages.find_map(|message| message.strip_prefix(&format!("{import}: "))).unwrap();
        assert!(answer.contains(part), "{import} answered {answer}");
    }
    let fields = ["an outcome", "a cure", "a label", "its effect", "old.name", r#"running ["frozen"]"#];
    fields.into_iter().fold(run, |run, words| run.says(words));

    scratch.write("planvet.toml", "[rules.frozen.settings]\nabort = true\n");
    scratch.check(&["plan.json", "--policy", &policy()]).exits(2).says("asked to abort");
}
