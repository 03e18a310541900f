package objects

import input.resource_changes as changes

violation contains {"msg": msg, "address": r.address, "details": {"type": r.type}} if {
	some r in changes
	reason := r.action_reason
	msg := concat(" ", [upper(r.type), replace(reason, "_", " "), r.name, json.marshal(object.get(r, "index", null))])
}
