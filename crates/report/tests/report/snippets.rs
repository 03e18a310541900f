//! What a snippet may show.

use crate::sample::Sources;

fn shown(file: &str, text: &str, attribute: &str) -> String {
    let location = Sources::new(&[(file, text)]).locate("a.b", attribute).unwrap();
    location.snippet.into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn argument(text: &str, attribute: &str) -> String {
    shown("prod/main.tf", &format!("resource \"a\" \"b\" {{\n  token = \"hunter2\"\n  {text}\n}}\n"), attribute)
}

#[test]
fn neighbours_on_the_same_line_stay_out() {
    assert_eq!(shown("prod/main.tf", r#"resource "a" "b" { password = "hunter2" }"#, ""), r#"resource "a" "b" {"#);
    assert_eq!(argument(r#"name = "app-${count.index}" # was hunter2"#, "name"), r#"name = "app-${count.index}""#);
    let json = r#"{"resource":{"a":{"b":{"password":"hunter2","name":"app","token":"hunter2"}}}}"#;
    assert_eq!(shown("prod/main.tf.json", json, "name"), r#""name":"app""#);
    assert_eq!(shown("prod/main.tf.json", json, "password"), r#""password":(sensitive)"#);
}

#[test]
fn secret_literals_are_masked() {
    for (text, attribute) in [
        (r#"password = "hunter2""#, "password"),
        (r#"password = true ? "hunter2" : "hunter2""#, "password"),
        (r#"password = [for x in y : "hunter2" == x]"#, "password"),
        (r#"password = 22222"#, "password"),
        (r#"x = "a-known-to-the-plan""#, "x"),
        (r#"x = "known-to-the\u002dplan""#, "x"),
        (r#"x = sensitive(["hunter2"])"#, "x"),
        (r#"x = { user = "u", "db_password" : "hunter2" }"#, "x"),
        (r#"x = [{ v = "hunter2", name = "DB_PASSWORD" }]"#, "x"),
        (r#"x = [{ value = "hunter2", name = "DB_PASSWORD" }]"#, "x.0.value"),
        (r#"secret = { inner = "hunter2" }"#, "secret.inner"),
        (r#"x = "postgres://user:hunter2@db""#, "x"),
        (r#"x = "run --pw hunter2""#, "x"),
        (r#"x = "${f("hunter2")}""#, "x"),
        (r#"x = jsonencode({ k = "hunter2" })"#, "x"),
        ("x = <<EOT\nhunter2\nEOT", "x"),
        ("x = [\n1, # hunter2\n/* hunter2\nhunter2 */ 3, // hunter2\n]", "x"),
    ] {
        let shown = argument(text, attribute);
        assert!(
            shown.contains('=') && !["hunter2", "known-to", "22222"].iter().any(|secret| shown.contains(secret)),
            "{shown}"
        );
    }
}

#[test]
fn names_and_references_are_shown() {
    assert_eq!(argument(r#"x = ["eu-west-1a", "10.0.0.0/8", 3]"#, "x"), r#"x = ["eu-west-1a", "10.0.0.0/8", 3]"#);
    assert_eq!(argument(r#"x = sensitive([a.c["k"].id])"#, "x"), r#"x = sensitive([a.c["k"].id])"#);
}

#[test]
fn a_long_value_is_cut() {
    let shown = argument(&format!("x = [\n{}]", "1,\n".repeat(100)), "x");
    assert!(shown.lines().count() == 8 && shown.ends_with('…'), "{shown}");
}
