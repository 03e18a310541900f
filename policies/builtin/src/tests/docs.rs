use planvet_sdk::Policy;

#[test]
fn every_rule_is_documented_in_the_same_order() {
    for rule in crate::rules::policy().describe("{}").unwrap().rules {
        let mut headings: Vec<_> = rule.docs.lines().filter_map(|line| line.strip_prefix("## ")).collect();
        assert_eq!(headings.contains(&"Settings"), rule.settings.is_some(), "{}", rule.id);
        headings.retain(|heading| !["Settings", "References"].contains(heading));
        assert_eq!(headings, ["What it does", "Why it matters", "Example", "Fix"], "{}", rule.id);
    }
}
