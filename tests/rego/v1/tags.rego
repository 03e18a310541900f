package tags

import input as tfplan

required := {"Name", "Owner"}

deny_missing contains msg if {
	some r in tfplan.resource_changes
	is_object(r.change.after.tags)
	missing := required - object.keys(r.change.after.tags)
	count(missing) > 0
	msg := sprintf("%s lacks %v of %v", [r.address, missing, sort(required)])
}

warn_untagged contains sprintf("%q has tags %s", [r.address, r.change.after.tags]) if {
	some r in tfplan.resource_changes
	"create" in r.change.actions
	not r.change.after.tags.Name
}
