package main

import input as tfplan

resources[r] {
	r := tfplan.resource_changes[_]
	r.change.actions[_] != "no-op"
}

contains_item(list, item) {
	list[_] = item
} else = false {
	true
}

deny[msg] {
	r := resources[_]
	contains_item(r.change.actions, "delete")
	msg = sprintf("%v would be destroyed", [r.address])
}

warn[msg] {
	creates := [r | resources[r]; r.change.actions == ["create"]]
	count(creates, n)
	n > 1
	sprintf("%d creates", [n], msg)
}
