package main

import rego.v1

warn_import contains sprintf("%s is imported", [r.address]) if {
	some r in input.resource_changes
	r.change.importing
}
