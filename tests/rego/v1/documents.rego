package documents

as_list(x) := x if is_array(x)

as_list(x) := [x] if not is_array(x)

deny contains sprintf("%s allows %s", [r.address, action]) if {
	some r in input.resource_changes
	some key in ["policy", "assume_role_policy"]
	some statement in json.unmarshal(r.change.after[key]).Statement
	statement.Effect == "Allow"
	some action in as_list(statement.Action)
}
