package main

violation_legacy[{"msg": msg}] {
	r := input.resource_changes[i]
	re_match("^aws_(iam|kms)_", r.type)
	any([r.change.actions[0] == "delete", r.change.actions[0] == "update"])
	not all([r.mode == "data", true])
	msg := sprintf("%s needs a security review", [r.address])
}
