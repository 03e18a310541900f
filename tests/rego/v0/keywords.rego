package main

import future.keywords.in

deny_forget[msg] {
	some r in input.resource_changes
	"forget" in r.change.actions
	msg := concat("", [r.address, " leaves state"])
}
