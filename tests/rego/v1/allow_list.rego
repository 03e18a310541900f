package org.allow_list

deny contains sprintf("type %s is not allowed", [r.type]) if {
	some r in input.resource_changes
	not strings.any_prefix_match(r.type, data.allowed_prefixes)
}
