//! Waivers, written by hand and by `planvet waive`.

use crate::support::{CANARY, Scratch};

const DATABASE: &str = "aws_db_instance.orders";

#[test]
fn a_waiver_holds_for_that_change_alone_and_keeps_the_file() {
    let scratch = Scratch::of_case("aws-rds-replace");
    let own_text = "# Ours.\nfail_on   = 'error' # strict\n\n[rules]\n# none yet";
    scratch.write("planvet.toml", own_text);
    let waive = [
        "waive",
        "plan.json",
        "stateful-destroy",
        DATABASE,
        "--reason",
        "Restored \"later\"",
        "--expires",
        "2999-01-31",
    ];
    scratch.planvet(&waive).exits(0);
    let written = scratch.read("planvet.toml");
    assert!(written.starts_with(own_text) && !written.contains(CANARY), "{written}");
    assert_eq!(scratch.check(&["plan.json"]).exits(0).found("stateful-destroy")[0]["waived"], true);
    scratch.planvet(&["check", "plan.json"]).exits(0).says("Restored \"later\"");
    scratch.planvet(&waive).exits(0).says("already");
    assert_eq!(scratch.read("planvet.toml"), written);

    let plan = scratch.read("plan.json");
    scratch.write("plan.json", plan.replace("11:53:51", "18:00:00").replace(CANARY, "SECRET-ROTATED-0000"));
    scratch.check(&["plan.json"]).exits(0);
    scratch.write("plan.json", plan.replace(r#""id":"db-"#, r#""id":"db-NEXT"#));
    scratch.check(&["plan.json"]).exits(1).says("given for another change");
    scratch.write("plan.json", plan.replace("storage_encrypted", "other_argument"));
    scratch.check(&["plan.json"]).exits(1);
}

/// Users store these digests, so this one may never change.
#[test]
fn a_stored_fingerprint_still_matches() {
    let scratch = Scratch::of_case("aws-rds-replace");
    let waiver = "rule = 'stateful-destroy'\naddress = 'aws_db_instance.orders'\nreason = 'x'\nstack = '.'\nchange = 'v1-8704327c9e8b1257884d'";
    scratch.write("planvet.toml", format!("[[waivers]]\n{waiver}"));
    scratch.check(&["plan.json"]).exits(0);
    scratch.check(&["plan.json", "--stack", "other"]).exits(1);
}

#[test]
fn waiving_a_cause_waives_its_replaces_but_no_data_loss() {
    let scratch = Scratch::of_case("lab-reorder-subnet");
    scratch.planvet(&["waive", "plan.json", "list-reorder-replace", "--reason", "Planned outage"]).exits(0);
    assert_eq!(
        scratch.check(&["plan.json", "--fail-on", "warning"]).exits(0).found("replace-cascade")[0]["waived"],
        true
    );

    let scratch = Scratch::of_case("aws-queue-middle-removed");
    scratch.planvet(&["waive", "plan.json", "index-shift", "--reason", "Planned outage"]).exits(0);
    let losses = scratch.check(&["plan.json"]).exits(1).found("stateful-destroy");
    assert!(losses.len() > 1 && losses.iter().all(|loss| loss["waived"] == false));
    scratch
        .planvet(&["waive", "plan.json", "stateful-destroy", "--reason", "Drained"])
        .exits(2)
        .says("several addresses");
    scratch.planvet(&["waive", "plan.json", "stateful-destroy", "aws_sqs_queue.work", "--reason", "Drained"]).exits(0);
    scratch.check(&["plan.json"]).exits(0);
}

#[test]
fn expired_and_unused_waivers_are_reported() {
    let scratch = Scratch::of_case("aws-rds-replace");
    let check = |address: &str, expires: &str| {
        scratch.write(
            "planvet.toml",
            format!("[[waivers]]\nrule = 'stateful-destroy'\n{address}\nreason = 'x'\nexpires = {expires}"),
        );
        scratch.planvet(&["check", "plan.json"])
    };
    check("address = 'aws_db_instance.*'", "2999-01-01").exits(0);
    check("address = 'aws_db_instance.*'", "'2020-01-01'")
        .exits(1)
        .says("planvet.toml:1")
        .says("expired on 2020-01-01");
    check("address = 'aws_db_instance.order'", "2999-01-01").exits(1).says("is unused");
    check("", "2999-01-01").exits(1).says("is unused");
}

#[test]
fn waive_refuses_what_it_cannot_do_right() {
    let scratch = Scratch::of_case("aws-rds-replace");
    scratch.planvet(&["waive", "plan.json", "index-shift", "--reason", "x"]).exits(2).says(DATABASE);
    scratch.planvet(&["waive", "plan.json", "stateful-destroy", "--reason", " "]).exits(2);
    scratch.planvet(&["waive", "plan.json", "stateful-destroy", "--reason", "x", "--expires", "2020-01-01"]).exits(2);
    assert!(!scratch.path("planvet.toml").exists());

    let elsewhere = Scratch::new();
    elsewhere.write("other.toml", "");
    std::os::unix::fs::symlink(elsewhere.path("other.toml"), scratch.path("planvet.toml")).unwrap();
    scratch.planvet(&["waive", "plan.json", "stateful-destroy", "--reason", "x"]).exits(2).says("symbolic link");
    assert_eq!(elsewhere.read("other.toml"), "");
}

#[test]
fn an_inline_list_of_waivers_grows() {
    let scratch = Scratch::of_case("aws-tenants-emptied");
    scratch.write("planvet.toml", "waivers = [] # none\n");
    scratch.planvet(&["waive", "plan.json", "mass-destroy", "--reason", "Tenants left"]).exits(0);
    scratch.check(&["plan.json"]).exits(0);
}
