//! Every recorded case of tests/corpus holds.

use std::fs;

use serde_json::Value;

use crate::support::{CANARY, Scratch, files_below, repository};

fn words(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().map(|word| word.as_str().unwrap()).collect()
}

fn faults(name: &str) -> Vec<String> {
    let scratch = Scratch::of_case(name);
    let case: Value = serde_json::from_str(&scratch.read("case.json")).unwrap();
    let given = files_below(scratch.root());
    let mut output = String::new();
    for command in case["before"].as_array().into_iter().flatten() {
        let run = scratch.planvet(&words(command));
        if !matches!(run.code, 0 | 1) {
            return vec![format!("{command} failed: {}", run.text())];
        }
        output += &run.text();
    }

    let command = [vec![case["verb"].as_str().unwrap_or("check")], words(&case["args"])].concat();
    let human = scratch.planvet(&command);
    let json = scratch.planvet(&[&command[..], &["--format", "json"]].concat());
    let findings = json.findings();
    let is_found = |want: &&Value| {
        findings
            .iter()
            .any(|it| it["rule"] == want["rule"] && (want["address"].is_null() || it["address"] == want["address"]))
    };
    let missing = case["expect"].as_array().unwrap().iter().filter(|want| !is_found(want));
    let mut faults: Vec<_> = missing.map(|want| format!("missing {want}")).collect();
    let forbidden = findings.iter().filter(|finding| case["forbid"].as_array().unwrap().contains(&finding["rule"]));
    faults.extend(forbidden.map(|finding| format!("false {} {}", finding["rule"], finding["address"])));
    faults.extend(
        [&human, &json]
            .iter()
            .filter(|run| case["exit"] != run.code)
            .map(|run| format!("exit {}: {}", run.code, run.stderr)),
    );

    let written = files_below(scratch.root()).into_iter().filter(|file| !given.contains(file));
    output.extend(written.map(|file| fs::read_to_string(file).unwrap()).chain([human.text(), json.text()]));
    faults.extend(output.contains(CANARY).then(|| "the secret leaked".to_owned()));
    faults
}

pub fn case_names() -> Vec<String> {
    let cases = files_below(&repository("tests/corpus")).into_iter().filter(|file| file.ends_with("case.json"));
    cases.map(|file| file.parent().unwrap().file_name().unwrap().to_str().unwrap().to_owned()).collect()
}

#[test]
fn every_case_holds() {
    let names = case_names();
    assert!(names.len() >= 92);
    let faults: Vec<_> =
        names.iter().flat_map(|name| faults(name).into_iter().map(move |fault| format!("{name}: {fault}"))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_built_in_rule_has_a_case_that_fires_it_and_one_that_must_not() {
    let read = |name: &String| fs::read_to_string(repository("tests/corpus").join(name).join("case.json")).unwrap();
    let cases: Vec<Value> = case_names().iter().map(|name| serde_json::from_str(&read(name)).unwrap()).collect();
    let rules = Scratch::new().planvet(&["rules", "--format", "json"]).exits(0).json();
    let is_covered = |id: &&Value| {
        cases.iter().any(|case| case["expect"].as_array().unwrap().iter().any(|want| want["rule"] == **id))
            && cases.iter().any(|case| case["forbid"].as_array().unwrap().contains(id))
    };
    let uncovered: Vec<_> =
        rules["rules"].as_array().unwrap().iter().map(|rule| &rule["id"]).filter(|id| !is_covered(id)).collect();
    assert!(uncovered.is_empty(), "{uncovered:?}");
}
