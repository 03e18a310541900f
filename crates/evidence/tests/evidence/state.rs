use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use md5::{Digest, Md5};
use planvet_evidence::read_state;
use serde_json::{Value, json};

use crate::{corpus, refused};

fn raw() -> Vec<u8> {
    corpus("lab-sensitive-canary/created.tfstate")
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn secret(name: &str, bytes: &[u8]) -> Value {
    json!({"kind": "Secret", "metadata": {"name": name}, "data": {"tfstate": STANDARD.encode(bytes)}})
}

/// More than ten, in the order of their names, as kubectl lists them.
fn chunked_secrets() -> Vec<Value> {
    let name =
        |number| if number == 0 { "tfstate-default-a".into() } else { format!("tfstate-default-a-part-{number}") };
    let mut secrets: Vec<_> = gzip(&raw()).chunks(40).enumerate().map(|(n, chunk)| secret(&name(n), chunk)).collect();
    secrets.sort_by_key(|secret| secret["metadata"]["name"].as_str().unwrap().to_owned());
    assert!(secrets.len() > 11);
    secrets
}

fn pair(key: &str, bytes: &[u8]) -> Value {
    json!({"key": key, "flags": 0, "value": STANDARD.encode(bytes)})
}

fn chunked_export(stored: &[u8]) -> Vec<Value> {
    let hash = format!("{:x}", Md5::digest(raw()));
    let mut pairs: Vec<_> =
        stored.chunks(50).enumerate().map(|(n, chunk)| pair(&format!("a/tfstate.{hash}/{n}"), chunk)).collect();
    let pointer = json!({"current-hash": hash, "chunks": pairs.iter().map(|pair| &pair["key"]).collect::<Vec<_>>()});
    pairs.extend([pair("a", &bytes(pointer)), pair("a/.lockinfo", br#"{"ID":"1"}"#), pair("a/.lock", b"")]);
    pairs
}

fn bytes(value: impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(&value).unwrap()
}

fn with_instance(instance: &str) -> Vec<u8> {
    let block = format!(r#"{{"mode":"managed","type":"a_b","name":"c","instances":[{instance}]}}"#);
    format!(r#"{{"version":4,"lineage":"l","serial":1,"resources":[{block}]}}"#).into()
}

#[test]
fn every_wrapping_gives_the_same_state() {
    let list = json!({"kind": "List", "items": chunked_secrets()});
    let yaml = |value: &Value| yaml_serde::to_string(value).unwrap();
    let utf16 = format!("\u{feff}{}", String::from_utf8(raw()).unwrap());
    let forms = [
        ("gzip", gzip(&raw())),
        ("consul kv get", [gzip(&raw()), b"\n".to_vec()].concat()),
        ("UTF-16", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("base64", STANDARD.encode(gzip(&raw())).into()),
        ("Secret", bytes(secret("tfstate-default-my-part-1", &gzip(&raw())))),
        ("list", bytes(&list)),
        ("YAML list", yaml(&list).into()),
        (
            "YAML documents",
            chunked_secrets().iter().map(|one| format!("---\n{}", yaml(one))).collect::<String>().into(),
        ),
        ("export", bytes([pair("a", &raw()), pair("a-notes", b"text")])),
        ("API", bytes([json!({"Key": "a", "Value": STANDARD.encode(raw())})])),
        ("chunks", bytes(chunked_export(&raw()))),
        ("gzip chunks", bytes(chunked_export(&gzip(&raw())))),
    ];
    let expected = read_state(raw()).unwrap();
    assert_eq!((expected.objects.len(), expected.revision.as_ref().unwrap().serial), (3, 4));
    for (form, bytes) in forms {
        assert_eq!(format!("{:?}", read_state(bytes)), format!("Ok({expected:?})"), "{form}");
    }
}

#[test]
fn recorded_backends_are_read() {
    for file in [
        "lab-consul-terraform-0-13/state.kv",
        "lab-state-lost-consul-export/export.json",
        "lab-destroy-empty-state-secret-yaml/secret.yaml",
        "lab-destroy-empty-workspace/preview-shown.json",
    ] {
        assert!(read_state(corpus(file)).unwrap().objects.iter().all(|object| object.instance.provider.contains('/')));
        assert!(!read_state(corpus(file)).unwrap().objects.is_empty(), "{file}");
    }
    assert!(read_state(br#"{"format_version":"1.0"}"#.into()).unwrap().objects.is_empty());
}

#[test]
fn dynamic_values_lose_their_wrapper_and_maps_keep_their_keys() {
    let attributes = r#"{"input":{"value":1e400,"type":"number"},"tags":{"type":"string","value":"x"}}"#;
    let state = read_state(with_instance(&format!(r#"{{"attributes":{attributes}}}"#))).unwrap();
    assert_eq!(state.objects[0].values, r#"{"input":1e400,"tags":{"type":"string","value":"x"}}"#);
}

#[test]
fn sensitive_paths_become_a_mask() {
    let path = |name: &str, key: Value| json!([{"type": "get_attr", "value": name}, {"type": "index", "value": {"value": key}}]);
    let paths =
        [path("list", json!(1)), path("map", json!("k")), path("set", json!({"a": 1})), path("vast", json!(u64::MAX))];
    let state =
        read_state(with_instance(&json!({"attributes": {"list": [1, 2]}, "sensitive_attributes": paths}).to_string()));
    assert_eq!(state.unwrap().objects[0].sensitive, r#"{"list":[false,true],"map":{"k":true},"set":true,"vast":true}"#);
}

#[test]
fn what_is_no_usable_state_is_refused_by_name() {
    let mut gap = chunked_secrets();
    gap.remove(1);
    let mut swapped = chunked_export(&raw());
    swapped[1]["value"] = swapped[2]["value"].clone();
    let cases = [
        (b"\n".to_vec(), "empty"),
        (raw()[..900].to_vec(), "cut short"),
        (corpus("lab-sensitive-canary/plan.json"), "a plan, not a state"),
        (corpus("lab-sensitive-canary/tfplan"), "saved plan"),
        (b"password: SECRET".to_vec(), "not a state"),
        (b"kind: Secret\ndata: SECRET".to_vec(), "line 2"),
        (b"kind: List\na: &a [x]\nitems: [*a, *a]".to_vec(), "aliases"),
        (
            bytes(json!({"serial": 1, "lineage": "l", "encrypted_data": "x", "encryption_version": "v0"})),
            "tofu show -json",
        ),
        (bytes(json!({"version": 3, "modules": []})), "state pull"),
        (bytes(json!({"version": 5, "lineage": "l"})), "too new"),
        (bytes(json!({"version": 4, "lineage": "l", "serial": 1, "resource": []})), "did you mean \"resources\""),
        (bytes(json!({"version": 4, "lineage": "l", "serial": "SECRET", "resources": []})), "line 1: expected"),
        (bytes(json!({"current-hash": "0", "chunks": []})), "consul kv export"),
        (bytes(json!({"kind": "List", "items": []})), "namespaces"),
        (bytes(json!({"kind": "List", "items": gap})), "chunk 1 of the state is missing"),
        (bytes(json!({"kind": "List", "items": [secret("a", b""), secret("b", b"")]})), "2 states"),
        (bytes([pair("a", &raw()), pair("a-env:dev", &raw())]), "a-env:dev"),
        (bytes(&chunked_export(&raw())[1..]), "chunk 0"),
        (bytes(swapped), "checksum"),
        (
            with_instance(&format!(r#"{{"attributes":{{"a":{}{}}}}}"#, "[".repeat(9999), "]".repeat(9999))),
            "nest deeper",
        ),
    ];
    for (bytes, words) in cases {
        refused(read_state(bytes), words);
    }
}
