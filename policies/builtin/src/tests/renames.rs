use super::sketch::*;

fn found(changes: &[Json]) -> Vec<Finding> {
    check("rename-destroy", &plan(changes))
}

fn moves(findings: &[Finding]) -> Vec<String> {
    let text = |fix: &Fix| if let Fix::Moved { from, to } = fix { format!("{from} {to}") } else { panic!("{fix:?}") };
    let mut moves: Vec<_> = findings.iter().flat_map(|finding| &finding.fixes).map(text).collect();
    moves.sort();
    moves
}

#[test]
fn the_name_decides_whatever_else_differs() {
    let old = || delete("a_b.old", json!({"name": "n", "size": 1}));
    assert_eq!(moves(&found(&[old(), create("a_b.new", json!({"name": "n", "size": 2}))])), ["a_b.old a_b.new"]);
    assert_eq!(found(&[old(), create("a_b.new", json!({"name": "other", "size": 1}))]), []);
    assert_eq!(found(&[old(), create("a_c.new", json!({"name": "n", "size": 1}))]), []);
    let mut deposed = old();
    deposed["deposed"] = "00000001".into();
    assert_eq!(found(&[deposed, create("a_b.new", json!({"name": "n"}))]), []);
}

#[test]
fn objects_of_one_name_are_told_apart_by_their_arguments() {
    let policy = |role| json!({"name": "logs", "role": role});
    let changes = [
        delete("a_b.p", policy(1)),
        delete("a_b.q", policy(2)),
        create("a_b.r", policy(2)),
        create("a_b.s", policy(1)),
    ];
    assert_eq!(moves(&found(&changes)), ["a_b.p a_b.s", "a_b.q a_b.r"]);
}

#[test]
fn without_a_name_all_known_arguments_must_be_equal() {
    let old = || delete("a_b.old", json!({"id": "i", "ports": [80, 443], "default": true, "doc": "{\"a\": 1}"}));
    let new = |ports| create("a_b.new", json!({"id": "?", "ports": ports, "default": null, "doc": "{\"a\":1}"}));
    assert_eq!(moves(&found(&[old(), new(json!([80, 443]))])), ["a_b.old a_b.new"]);
    assert_eq!(found(&[old(), new(json!([80]))]), []);
    assert_eq!(found(&[old(), create("a_b.new", json!({"id": "?"}))]), []);
}

#[test]
fn a_nameless_change_of_key_is_only_a_warning() {
    let findings = found(&[delete("a_b.x[\"a\"]", json!({"size": 1})), create("a_b.x[\"b\"]", json!({"size": 1}))]);
    assert_eq!((levels(&findings), moves(&findings)), (vec![Level::Warning], vec![]));
}

#[test]
fn a_name_that_is_not_known_yet_is_a_doubt_unless_the_provider_generates_it() {
    let changes =
        [delete("a_b.old", json!({"name": "n-1", "size": 1})), create("a_b.new", json!({"name": "?", "size": 1}))];
    let with = |expressions| levels(&check("rename-destroy", &configured(&changes, &[block("a_b.new", expressions)])));
    assert_eq!(with(json!({"name": {"references": ["random_id.x.hex"]}})), [Level::Warning]);
    assert_eq!(with(json!({"size": {"constant_value": 1}})), [Level::Error]);
}

#[test]
fn look_alikes_keep_their_keys_or_get_no_automatic_fix() {
    let (old, new) = (|address| delete(address, json!({"size": 1})), |address| create(address, json!({"size": 1})));
    let keyed = found(&[old("a_b.x[0]"), old("a_b.x[1]"), new("module.m.a_b.y[1]"), new("module.m.a_b.y[0]")]);
    assert_eq!(moves(&keyed), ["a_b.x[0] module.m.a_b.y[0]", "a_b.x[1] module.m.a_b.y[1]"]);
    let unsure = found(&[old("a_b.p"), old("a_b.q"), new("a_b.r"), new("a_b.s")]);
    assert_eq!((addresses(&unsure), moves(&unsure)), (vec!["a_b.p", "a_b.q"], vec![]));
}

#[test]
fn what_the_rename_forces_is_among_its_effects() {
    let findings = found(&[
        delete("a_net.old", json!({"id": "n1", "name": "n"})),
        create("a_net.new", json!({"id": "?", "name": "n"})),
        replace("a_vm.x", json!([["net"]]), json!({"net": "n1"}), json!({"net": "?"})),
    ]);
    let effects: Vec<_> = findings[0].effects.iter().map(|effect| (effect.address.as_str(), effect.parent)).collect();
    assert_eq!(effects, [("a_net.old", None), ("a_net.new", None), ("a_vm.x", Some(0))]);
}

#[test]
fn an_import_does_not_save_an_object_that_its_old_address_deletes() {
    let with = |values| {
        let mut import = untouched("a_b.new", values);
        import["change"]["importing"] = json!({"id": "i"});
        moves(&found(&[delete("a_b.old", json!({"id": "i", "region": "eu"})), import]))
    };
    assert_eq!(with(json!({"id": "i", "region": "eu"})), ["a_b.old a_b.new"]);
    assert!(with(json!({"id": "i", "region": "us"})).is_empty());
    assert!(with(json!({"id": "j", "region": "eu"})).is_empty());
}

#[test]
fn a_nameless_create_that_refers_to_a_new_object_is_a_doubt() {
    let with = |old_user| {
        let changes = [
            delete("a_grant.old", json!({"role": "r", "user": "u1"})),
            create("a_grant.new", json!({"role": "r", "user": "?"})),
            delete("a_user.old", json!({"id": "u1", "name": old_user})),
            create("a_user.new", json!({"id": "?", "name": "ci"})),
        ];
        let blocks = [block("a_grant.new", json!({"user": {"references": ["a_user.new.id", "a_user.new"]}}))];
        levels(&check("rename-destroy", &configured(&changes, &blocks)))
    };
    assert_eq!(with("ci"), [Level::Error; 2]);
    assert_eq!(with("bob"), [Level::Warning]);
}
