package whole_input

warn contains sprintf("the plan has a section %s", [name]) if {
	some name, _ in input
	name in {"resource_drift", "output_changes", "checks", "variables"}
}

size := count(input.resource_changes)

deny contains sprintf("%d changes were made up", [n]) if {
	input.errored
	n := size with input as {"resource_changes": [1, 2]}
}
