package unknowns

deny contains sprintf("%s is replaced for unknown values %v", [r.address, r.change.replace_paths]) if {
	some r in input.resource_changes
	every path in r.change.replace_paths {
		object.get(r.change.after_unknown, path, false) == true
	}
}
