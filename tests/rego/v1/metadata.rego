# METADATA
# title: Annotated rules
package metadata

# METADATA
# title: No moves
# description: |
#   A move needs a second look.
# custom:
#   severity: low
warn_moved contains msg if {
	some r in input.resource_changes
	about := rego.metadata.rule()
	msg := sprintf("[%s] %s: %s", [about.custom.severity, rego.metadata.rule().title, r.previous_address])
}
