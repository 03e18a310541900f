# Helpers that the other policies import. This package has no rules of its own.
package lib.plan

managed := [r | some r in input.resource_changes; r.mode == "managed"]

of_type(type) := [r | some r in managed; r.type == type]

does(r, action) if action in r.change.actions

replaced(r) if {
	does(r, "delete")
	does(r, "create")
}

default verb(_) := "leaves"

verb(r) := "replaces" if replaced(r)

verb(r) := "deletes" if r.change.actions == ["delete"]
