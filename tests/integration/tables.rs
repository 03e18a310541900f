//! The built-in tables name only types and attributes that the real providers have.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use serde_json::Value;

use crate::support::{Run, Scratch, needs, repository, skip};

/// AWS must be there. The others are checked where the plugin folder has them.
const PROVIDERS: [&str; 5] = ["aws", "azurerm", "google", "kubernetes", "oci"];

/// Whether a schema's block, or an attribute's type, has this dotted path.
fn has_path(schema: &Value, path: &str) -> bool {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    let children = match schema[0].as_str() {
        Some("list" | "set") => return has_path(&schema[1], path),
        Some("object") => vec![&schema[1][name]],
        _ => {
            let attribute = &schema["attributes"][name];
            vec![&attribute["type"], &attribute["nested_type"], &schema["block_types"][name]["block"]]
        }
    };
    children.into_iter().any(|child| !child.is_null() && (rest.is_empty() || has_path(child, rest)))
}

fn tested(condition: &str) -> impl Iterator<Item = &str> {
    condition.split(" & ").map(|term| term.split('=').next().unwrap().trim_matches('!'))
}

/// The type whose paths a row names, the block that they may lie in, and the paths.
fn named<'a>(table: &str, row: &[&'a str]) -> (&'a str, &'a str, Vec<&'a str>) {
    let words = |cell: &'a str| cell.split(' ').flat_map(|word| word.split(".."));
    match (table, row) {
        ("stateful", [kind, ..]) => (kind, "", Vec::new()),
        ("recovery", [kind, condition, _, text]) => {
            (kind, "", tested(condition).chain(text.split(['{', '}']).skip(1).step_by(2)).collect())
        }
        ("protections", [kind, path, how, ..]) => {
            (kind, "", [*path].into_iter().chain(how.strip_prefix("guard-of:")).collect())
        }
        ("capacities" | "access-policies", [kind, path, ..]) => (kind, "", vec![path]),
        ("unique-names", [kind, name, scope]) => (kind, "", words(scope).chain([*name]).collect()),
        ("in-use", [_, holder, paths]) => (holder, "", words(paths).collect()),
        ("exposure", [kind, block, condition, scope, ports, subject, _]) => {
            (kind, block, tested(condition).chain(words(ports)).chain([*block, scope, subject]).collect())
        }
        _ => panic!("{table}: {row:?}"),
    }
}

#[test]
fn types_and_paths_are_in_the_providers_schemas() {
    let plugins = env::var("PLANVET_TEST_PLUGINS").unwrap_or_default();
    let is_installed = |name: &&str| Path::new(&plugins).join("registry.terraform.io/hashicorp").join(name).is_dir();
    if !needs(&["terraform"]) || !(is_installed(&"aws") || skip("no AWS provider in PLANVET_TEST_PLUGINS")) {
        return;
    }
    let providers: Vec<_> = PROVIDERS.into_iter().filter(is_installed).collect();
    let scratch = Scratch::new();
    scratch.write("main.tf", providers.iter().map(|name| format!("provider \"{name}\" {{}}\n")).collect::<String>());
    let terraform = |args: &[&str]| Run::from(scratch.command("terraform").args(args).output().unwrap()).exits(0);
    terraform(&["init", "-plugin-dir", &plugins]);
    let schemas = terraform(&["providers", "schema", "-json"]).json();
    let schema_of = |kind: &str| {
        let provider = kind.split('_').next().filter(|name| providers.contains(name) && !kind.ends_with('*'))?;
        let types = &schemas["provider_schemas"][format!("registry.terraform.io/hashicorp/{provider}")];
        Some(&types["resource_schemas"][kind]["block"])
    };

    let (mut checked, mut wrong) = (0, BTreeSet::new());
    for table in
        ["access-policies", "capacities", "exposure", "in-use", "protections", "recovery", "stateful", "unique-names"]
    {
        let text = fs::read_to_string(repository(&format!("policies/builtin/data/{table}.tsv"))).unwrap();
        for row in text.lines().filter(|line| !line.starts_with('#')).map(|line| Vec::from_iter(line.split('\t'))) {
            let (kind, block, paths) = named(table, &row);
            let Some(schema) = schema_of(kind) else { continue };
            checked += 1;
            if schema.is_null() || schema_of(row[0]).is_some_and(Value::is_null) {
                wrong.insert(format!("{table}: no type {} or {kind}", row[0]));
            }
            let exists =
                |path: &&str| *path == "-" || has_path(schema, path) || has_path(schema, &format!("{block}.{path}"));
            wrong
                .extend(paths.iter().filter(|path| !exists(path)).map(|path| format!("{table}: {kind} has no {path}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(checked > 300, "only {checked} rows were checked");
    assert!(!has_path(schema_of("aws_dynamodb_table").unwrap(), "point_in_time_recovery.misspelt"));
}
