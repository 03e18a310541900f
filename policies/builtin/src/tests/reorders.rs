use planvet_sdk::testing::model::path_text;

use super::sketch::*;

const RULE: &str = "list-reorder-replace";

fn found(paths: Json, before: Json, after: Json) -> Vec<Finding> {
    check(RULE, &plan(&[replace("a_b.x", paths, before, after)]))
}

#[test]
fn a_nested_list_is_named_with_the_order_to_write() {
    let net = |ids| json!({"net": [{"ids": ids, "zone": "a"}]});
    for paths in [json!([["net"]]), json!([["net", 0, "ids"]]), json!([["net", 0, "ids", 0], ["net", 0, "ids", 1]])] {
        let findings = found(paths, net(["a", "b"]), net(["b", "a"]));
        let [Fix::Assign { path, json }] = &findings[0].fixes[..] else { panic!("{findings:?}") };
        assert_eq!((path_text(path).as_str(), json.as_str()), ("net[0].ids", r#"["a","b"]"#));
    }
}

#[test]
fn blocks_are_compared_without_what_the_provider_adds() {
    let before = json!({"disk": [{"id": "d1", "size": 1, "iops": 0}, {"id": "d2", "size": 2, "iops": 0}]});
    let after = json!({"disk": [{"id": "?", "size": 2, "iops": null}, {"id": "?", "size": 1, "iops": null}]});
    let changes = [replace("a_b.x", json!([["disk", 0, "size"], ["disk", 1, "size"]]), before, after)];
    assert_eq!(check(RULE, &plan(&changes)).len(), 1);
    let id = json!({"id": {"references": ["a_disk.new.id"]}});
    assert_eq!(check(RULE, &configured(&changes, &[block("a_b.x", json!({"disk": [id, id]}))])), []);
}

#[test]
fn values_that_swap_between_blocks_are_a_real_change() {
    let disks = |a, b| json!({"disk": [{"name": "a", "size": a}, {"name": "b", "size": b}]});
    assert_eq!(found(json!([["disk", 0, "size"], ["disk", 1, "size"]]), disks(1, 2), disks(2, 1)), []);
}

#[test]
fn other_members_duplicates_and_unknowns_are_no_reorder() {
    for after in [json!(["b", "a", "c"]), json!(["b", "a", "b"]), json!(["b", "a"]), json!(["b", "a", "?"]), json!("?")]
    {
        assert_eq!(found(json!([["ids"]]), json!({"ids": ["a", "a", "b"]}), json!({"ids": after})), []);
    }
}

#[test]
fn only_what_forces_the_replacement_counts() {
    let (before, after) = (json!({"ids": [1, 2], "size": 1, "k": []}), json!({"ids": [2, 1], "size": 2, "k": null}));
    assert_eq!(found(json!([["ids"], ["k"]]), before.clone(), after.clone()).len(), 1);
    assert_eq!(found(json!([["ids"], ["size"]]), before.clone(), after.clone()), []);
    assert_eq!(found(json!([["k"]]), before.clone(), after.clone()), []);
    let tainted = because("replace_because_tainted", replace("a_b.x", json!([["ids"]]), before, after));
    assert_eq!(check(RULE, &plan(&[tainted])), []);
}

#[test]
fn an_old_plan_is_judged_by_its_diff() {
    let old = |size| {
        let after = json!({"id": "?", "ids": [2, 1], "size": size});
        plan(&[change("a_b.x", &["delete", "create"], json!({"id": "i", "ids": [1, 2], "size": 1}), after)])
    };
    assert_eq!(check(RULE, &old(1)).len(), 1);
    assert_eq!(check(RULE, &old(2)), []);
}

#[test]
fn free_form_members_are_not_quoted() {
    let findings = found(json!([["opts"]]), json!({"opts": ["PW=hunter2", "b"]}), json!({"opts": ["b", "PW=hunter2"]}));
    assert!(findings.len() == 1 && !format!("{findings:?}").contains("hunter2"));
}
