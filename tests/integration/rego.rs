//! Rego policies: the same messages as real conftest, and no silent pass where the two differ.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{CANARY, Run, Scratch, files_below, needs, repository};

/// Plan, rule, level and message.
type Messages = BTreeSet<[String; 4]>;

/// Runs both tools over every plan of the corpus, and returns the rules that fired.
fn agree(plans: &[String], args: &[&str], conftest_only: &[&str]) -> BTreeSet<String> {
    let scratch = Scratch::new();
    let run = |program, verb: &[&str]| -> Run {
        scratch.command(program).current_dir(repository("")).args(verb).args(args).args(plans).output().unwrap().into()
    };
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();

    let mut theirs = Messages::new();
    let report = run("conftest", &[&["test", "--output", "json"], conftest_only].concat()).exits(1).json();
    for result in report.as_array().unwrap() {
        for (key, level) in [("failures", "error"), ("warnings", "warning")] {
            for found in result[key].as_array().into_iter().flatten() {
                let rule = text(&found["metadata"]["query"]).replacen("data.", "", 1);
                theirs.insert([text(&result["filename"]), rule, level.into(), text(&found["msg"])]);
            }
        }
    }

    let mut ours = Messages::new();
    let report = run(crate::support::BINARY, &["check", "--no-builtin", "--format", "json"]).exits(1).json();
    for plan in report["plans"].as_array().unwrap() {
        for found in plan["findings"].as_array().unwrap() {
            ours.insert([&plan["path"], &found["rule"], &found["level"], &found["message"]].map(text));
        }
    }

    let only = |one: &Messages, other| one.difference(other).take(30).map(|row| row.join(" | ")).collect::<Vec<_>>();
    assert!(ours == theirs, "only conftest: {:#?}\nonly planvet: {:#?}", only(&theirs, &ours), only(&ours, &theirs));
    ours.into_iter().map(|[_, rule, ..]| rule).collect()
}

fn corpus() -> Vec<String> {
    let plans = files_below(&repository("tests/corpus")).into_iter().filter(|file| file.ends_with("plan.json"));
    plans.map(|plan| plan.strip_prefix(repository("")).unwrap().to_str().unwrap().to_owned()).collect()
}

/// The ids of the rules that these arguments load. Each must fire, or the comparison proves little.
fn declared(args: &[&str]) -> BTreeSet<String> {
    let mut command = Scratch::new().command(crate::support::BINARY);
    let run: Run = command.current_dir(repository("")).args(["policy", "inspect"]).args(args).output().unwrap().into();
    let listed = run.exits(0).stdout;
    listed.lines().filter_map(|line| line.strip_prefix("rule ")?.split_whitespace().next()).map(String::from).collect()
}

#[test]
fn the_benchmark_policy_agrees_with_conftest() {
    if needs(&["conftest"]) {
        let plans = [corpus(), vec!["bench/base-plan.json".into()]].concat();
        assert_eq!(agree(&plans, &["--policy", "bench/rego"], &[]), declared(&["bench/rego"]));
    }
}

#[test]
fn v1_policies_agree_with_conftest() {
    if needs(&["conftest"]) {
        let args = ["--policy", "tests/rego/v1", "--data", "tests/rego/data", "--all-namespaces"];
        assert_eq!(agree(&corpus(), &args, &[]), declared(&args[1..]));
    }
}

#[test]
fn v0_policies_agree_with_conftest() {
    if needs(&["conftest"]) {
        let fired = agree(&corpus(), &["--policy", "tests/rego/v0"], &["--rego-version", "v0"]);
        assert_eq!(fired, declared(&["tests/rego/v0"]));
    }
}

const CASE: &str = "aws-az-list-reordered";

fn check_in(scratch: &Scratch, rules: &str, args: &[&str]) -> Run {
    scratch.write("policy/main.rego", format!("package main\n{rules}\n"));
    scratch.check(&[&["plan.json", "--no-builtin", "--policy", "policy"], args].concat())
}

fn check(rules: &str) -> Run {
    check_in(&Scratch::of_case(CASE), rules, &[])
}

#[test]
fn what_cannot_be_evaluated_is_never_a_pass() {
    for (rules, cause) in [
        ("deny contains 1 if {\n\t1 +* 2\n}", "main.rego:3:"),
        ("deny[msg] {\n\tmsg := 1\n}\nwarn[msg] {\n\ttrue\n\t1 +* 2\n}", "main.rego:7:"),
        ("deny contains \"x\" if {\n\tinput.errored\n\ttime.now_ns() > 0\n}", "main.rego:4:"),
        ("f(x) := http.send(x)\ndeny contains f(1) if true", "`http.send` is neither"),
        ("f(_) := data.lib.missing(1)\ndeny contains f(1) if true", "could not find function"),
        ("f(_) if regex.match(`\\pL`, \"a\")\ndeny contains \"x\" if f(1)", "unsupported pattern"),
        ("deny contains data.conftest.file.name if true", "`data.conftest` is not available"),
        ("deny contains msg if true", "main.rego:2:"),
        ("deny contains {\"text\": \"x\"} if true", "without a string `msg`"),
        ("deny contains \"x\" if not misspelt", "`misspelt` is unsafe"),
        ("deny contains 1 if true", "neither a string nor an object"),
        ("deny if true", "not a set of messages"),
        ("deny[msg] if msg := \"x\"", "write `deny contains ... if`"),
        ("f(_) := 1\nf(_) := 2\n\ndeny contains \"x\" if {\n\ttrue\n\tf(0)\n}", "main.rego:7:"),
        ("denied contains \"x\" if true", "no Rego file has a `deny`"),
    ] {
        check(rules).exits(2).says(cause);
    }
}

#[test]
fn namespaces_choose_the_rules() {
    let scratch = Scratch::of_case(CASE);
    scratch.write("policy/other.rego", "package org.other\nwarn contains \"other\" if true\n");
    let rules = |args: &[&str]| {
        let found = check_in(&scratch, "deny contains \"main\" if true", args).findings();
        found.iter().map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(rules(&[]), ["main.deny"]);
    assert_eq!(rules(&["--namespace", "org.other"]), ["org.other.warn"]);
    assert_eq!(rules(&["--namespace", "org.other,main"]), ["main.deny", "org.other.warn"]);
    assert_eq!(rules(&["--all-namespaces"]), ["main.deny", "org.other.warn"]);
    check_in(&scratch, "helper := 1", &[]).exits(2).says("the namespace `main` has no").says("org.other");
}

#[test]
fn constants_pass_and_a_true_rule_without_a_message_warns() {
    let run = check("deny_ports := {22}\nwarn_limit := 5\ndeny_public if true\ndeny_never if false").exits(0);
    let found = run.findings();
    assert_eq!(
        (found.len(), &found[0]["rule"], &found[0]["level"]),
        (1, &json!("main.deny_public"), &json!("warning"))
    );
}

#[test]
fn every_way_to_name_input_sees_the_plan() {
    let version = "deny contains v if v :=";
    for rules in [
        format!("{version} input[\"format_version\"]"),
        format!("import input as plan\n{version} plan.format_version"),
        format!("import input.format_version\n{version} format_version"),
        format!("plan := input\n{version} plan.format_version"),
        format!("key := \"format_version\"\n{version} input[key]"),
        format!("{version} object.get(input, \"format_version\", 0)"),
        format!("f(x) := 0 if {{ x == 1 }} else := input.format_version\n{version} f(2)"),
        format!("w := input.a\n{version} w with input as {{\"a\": input.format_version}}"),
    ] {
        assert_eq!(check(&rules).exits(1).findings()[0]["message"], "1.2", "{rules}");
    }
}

#[test]
fn deeply_nested_plans_are_read() {
    let scratch = Scratch::of_case(CASE);
    let nested = format!("{{\"extra\": {}\"bottom\"{},", "[".repeat(60), "]".repeat(60));
    scratch.write("plan.json", scratch.read("plan.json").replacen('{', &nested, 1));
    let rules = "deny contains leaf if { walk(input.extra, [_, leaf]); is_string(leaf) }";
    check_in(&scratch, rules, &[]).exits(1).says("bottom");
}

#[test]
fn a_result_that_names_a_resource_gets_its_source_line() {
    let scratch = Scratch::of_case("aws-for-each-key-added");
    let rules = r#"created contains r if { some r in input.resource_changes; r.change.actions == ["create"] }
        deny_text contains sprintf("Look at '%s.tags'.", [r.address]) if some r in created
        deny_field contains {"msg": "Look", "address": r.address} if some r in created
        deny_none contains "Look at main.tf" if true"#;
    let run = check_in(&scratch, rules, &[]).exits(1);
    for rule in ["main.deny_text", "main.deny_field"] {
        let found = &run.found(rule)[0];
        assert!(found["address"].as_str().unwrap().ends_with("\"]"), "{found}");
        assert_eq!(found["location"]["file"], "main.tf");
    }
    assert!(run.found("main.deny_none")[0]["address"].is_null());
}

#[test]
fn rules_take_levels_and_waivers() {
    let scratch = Scratch::of_case(CASE);
    let rules = "deny contains \"one\" if true\ndeny_two contains \"two\" if true";
    let level = "[rules.\"main.deny\"]\nlevel = \"note\"\n";
    scratch.write("planvet.toml", format!("{level}[[waivers]]\nrule = \"main.deny_two\"\nreason = \"Known\"\n"));
    let run = check_in(&scratch, rules, &[]).exits(0);
    assert_eq!(run.found("main.deny")[0]["level"], "note");
    assert_eq!(run.found("main.deny_two")[0]["waived"], true);
}

#[test]
fn metadata_titles_describe_rules() {
    let policy = repository("tests/rego/v1/metadata.rego");
    Scratch::new()
        .planvet(&["policy", "inspect", policy.to_str().unwrap(), "--all-namespaces"])
        .exits(0)
        .says("No moves");
    check("# METADATA\n# title: [\ndeny contains \"x\" if true").exits(2).says("main.rego:2: invalid METADATA");
}

#[test]
fn bad_data_is_an_error() {
    let scratch = Scratch::of_case(CASE);
    let with = |args: &[&str]| check_in(&scratch, "deny contains data.a if true", args);
    scratch.write("one.json", "\u{feff}{\"a\": \"from one\"}");
    scratch.write("two.yml", "a: from two");
    scratch.write("list.json", "[]");
    scratch.write("broken.json", "{");
    with(&["--data", "one.json"]).exits(1).says("from one");
    with(&["--data", "one.json", "--data", "two.yml"]).exits(2).says("two.yml sets `data.a`");
    with(&["--data", "list.json"]).exits(2).says("list.json must hold an object");
    with(&["--data", "broken.json"]).exits(2).says("broken.json");
    with(&["--data", "missing"]).exits(2).says("missing");
    with(&["--data", "policy"]).exits(2).says("no .json or .yaml file");
}

#[test]
fn secrets_are_hidden_and_the_run_says_so() {
    let scratch = Scratch::new();
    let change = json!({
        "actions": ["update"], "before": {"key": "the-old-secret"}, "after": {"key": CANARY},
        "before_sensitive": {"key": true}, "after_sensitive": {"key": true},
    });
    let resource = json!({"address": "a_b.c", "mode": "managed", "type": "a_b", "name": "c", "change": change});
    scratch.write("plan.json", json!({"format_version": "1.2", "resource_changes": [resource]}).to_string());
    let rules = "deny contains \"weak\" if startswith(input.resource_changes[0].change.after.key, \"SECRET\")";
    let run = check_in(&scratch, rules, &[]).exits(0).says("--reveal-sensitive");
    assert!(!run.text().contains(CANARY));
    check_in(&scratch, rules, &["--reveal-sensitive", "rego"]).exits(1);
}
