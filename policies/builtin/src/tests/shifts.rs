use std::collections::BTreeMap;

use super::sketch::*;

const RULE: &str = "index-shift";

/// The plan that takes a counted block from one list of items to another. `@` in the address stands for the index.
fn counted(address: &str, old: &[Json], new: &[Json]) -> Vec<Json> {
    let entry = |index: usize| {
        let address = address.replace('@', &index.to_string());
        match (old.get(index).cloned(), new.get(index).cloned()) {
            (Some(old), Some(new)) if old == new => untouched(&address, old),
            (Some(old), Some(new)) => {
                let forces = |key: &&str| old[key] != new[key];
                let paths =
                    ["name", "zone", "public"].into_iter().filter(forces).map(|key| json!([key])).collect::<Vec<_>>();
                if paths.is_empty() { update(&address, old, new) } else { replace(&address, paths.into(), old, new) }
            }
            (Some(old), None) => delete(&address, old),
            (None, new) => create(&address, new.unwrap()),
        }
    };
    (0..old.len().max(new.len())).map(entry).collect()
}

fn items(key: &str, letters: &str) -> Vec<Json> {
    letters.chars().map(|letter| json!({key: letter})).collect()
}

fn found(old: &[Json], new: &[Json]) -> Vec<Finding> {
    check(RULE, &plan(&counted("a_b.x[@]", old, new)))
}

/// Every ordering of every choice among the letters.
fn arrangements(letters: &str) -> Vec<String> {
    let starting =
        |first: char| arrangements(&letters.replace(first, "")).into_iter().map(move |rest| format!("{first}{rest}"));
    letters.chars().flat_map(starting).chain([String::new()]).collect()
}

#[test]
fn the_state_moves_put_every_surviving_object_in_its_place() {
    let old = "abcd";
    for (key, new) in arrangements("abcdx").iter().flat_map(|new| [("name", new), ("zone", new)]) {
        let findings = found(&items(key, old), &items(key, new));
        let mut state: BTreeMap<_, _> =
            old.chars().enumerate().map(|(at, item)| (format!("a_b.x[{at}]"), item)).collect();
        for fix in findings.iter().flat_map(|finding| &finding.fixes) {
            let Fix::StateMove { from, to } = fix else { panic!("{fix:?}") };
            let object = state.remove(from).unwrap();
            assert_eq!(state.insert(to.clone(), object), None, "{new}: {to} is taken");
        }
        let survivors = || new.chars().enumerate().filter(|(_, item)| old.contains(*item));
        assert!(survivors().all(|(at, item)| state.get(&format!("a_b.x[{at}]")) == Some(&item)), "{key} {new}");
        assert_eq!(findings.len(), usize::from(survivors().any(|(at, item)| old.find(item) != Some(at))), "{new}");
    }
}

#[test]
fn modules_and_integer_like_keys_shift_too() {
    let (old, new) = (items("name", "abc"), items("name", "bc"));
    let in_module =
        [counted("module.m[@].a_b.x", &old, &new), counted("module.m[@].a_c.y[\"k\"]", &old, &new)].concat();
    let findings = check(RULE, &plan(&in_module));
    assert_eq!((addresses(&findings), findings[0].effects.len(), findings[0].fixes.len()), (vec!["module.m"], 6, 3));

    let findings = check(RULE, &plan(&counted("module.m[\"eu\"].a_b.x[\"@\"]", &old, &new)));
    let address = |index| format!("module.m[\"eu\"].a_b.x[\"{index}\"]");
    assert_eq!(findings[0].fixes[0], Fix::StateMove { from: address(0), to: address(3) });
    assert_eq!(check(RULE, &plan(&counted("a_b.x[\"k@\"]", &old, &new))), []);
}

#[test]
fn taking_a_neighbours_value_is_no_shift() {
    for (old, new) in [("ab", "bb"), ("aab", "bb"), ("aaa", "bbb"), ("ab", "aba")] {
        assert_eq!(found(&items("zone", old), &items("zone", new)), [], "{old} to {new}");
    }
    let tagged = |zone, tag| json!({"zone": zone, "tag": tag});
    assert_eq!(found(&[tagged("a", 1), tagged("b", 1)], &[tagged("b", 2), tagged("b", 2)]), []);
    assert_eq!(found(&[tagged("a", 1), tagged("b", 2)], &[tagged("b", 3)]), []);
}

#[test]
fn flags_and_arguments_that_update_in_place_identify_nothing() {
    assert_eq!(found(&items("size", "ab"), &items("size", "ba")), []);
    assert_eq!(found(&[json!({"public": false}), json!({"public": true})], &[json!({"public": true})]), []);
}

#[test]
fn repeated_values_index_derived_values_and_shared_edits_do_not_hide_a_shift() {
    assert_eq!(found(&items("zone", "abcabc"), &items("zone", "bcabc")).len(), 1);
    let subnet = |at: usize, zone: &str, team| json!({"zone": zone, "cidr": at, "note": format!("net-{at}-{zone}"), "team": team});
    let findings = found(&[subnet(0, "a", 1), subnet(1, "b", 1)], &[subnet(0, "b", 2), subnet(1, "a", 2)]);
    assert!(findings[0].cure.as_ref().unwrap().contains("The index also decides cidr"));
}

#[test]
fn a_login_or_a_name_tag_stands_in_for_a_name() {
    assert_eq!(found(&items("login", "ab"), &items("login", "ba")).len(), 1);
    let tagged = |names| Vec::from_iter(items("Name", names).into_iter().map(|tags| json!({"tags": tags})));
    assert_eq!(found(&tagged("abc"), &tagged("bc"))[0].fixes.len(), 3);
    assert_eq!(found(&tagged("012"), &tagged("123")), []);
    assert_eq!(found(&tagged("abc"), &tagged("ab")), []);
}
