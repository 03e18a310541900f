package naming

deny contains sprintf("%s: bad label", [r.address]) if {
	some r in input.resource_changes
	not regex.match(`(?i)^[A-Z]{3,6}(_\w+)?$`, r.name)
}

warn_keys contains sprintf("%s has key %s", [regex.replace(r.address, `\[.*\]$`, "[*]"), found[0][1]]) if {
	some r in input.resource_changes
	found := regex.find_all_string_submatch_n(`\["?([^"\]]+)"?\]`, r.address, -1)
}

warn_globs contains r.address if {
	some r in input.resource_changes
	glob.match("{aws_iam_*,aws_s[!q]*}.*", [], r.address)
}
