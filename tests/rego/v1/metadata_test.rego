package metadata

test_moved if {
	plan := parse_config("json", `{"resource_changes": [{"previous_address": "a.b"}]}`)
	count(warn_moved) == 1 with input as plan
}
