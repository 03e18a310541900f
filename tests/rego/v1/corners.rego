# Corners of the language where regorus, left to itself, answers differently from OPA.
package corners

warn contains sprintf("%s = %v", [name, value]) if {
	input.errored
	some name, value in values
}

things := [{"name": "a", "ports": [1, 2], "tags": {"k": "x"}}, {"name": "b", "ports": null, "tags": null}, {"name": "c"}]

tagged contains thing.tags.k if some thing in things

tag_of[thing.name] := thing.tags.k if some thing in things

tag_or_none(thing) := thing.tags.k if {
	thing.name
} else := "none"

same(x, x) := true

off(false) := true

port := "a rule that a variable shadows"

values["undefined heads"] := [tagged, tag_of, [tag_or_none(thing) | some thing in things]]

values["negated call"] := [thing.name | some thing in things; not startswith(thing.tags.k, "y")]

values["negated comparison"] := [thing.name | some thing in things; not count(thing.ports) > 5]

values["negated equality"] := [thing.name | some thing in things; not thing.tags.k == "x"]

values["negated membership"] := [thing.name | some thing in things; not 1 in thing.ports]

values["negated lookup"] := [thing.name | some thing in things; not {"y"}[thing.tags.k]]

values["members of null"] := [port | some thing in things; some port in thing.ports]

values["shadowed index"] := [port | some port; things[port].name]

values["walk as a value"] := [path | [path, "x"] = walk(things)]

values["arithmetic"] := [[x | x := input.errored + 1], [x | some n in [0, 2]; x := 4 / n], [x | x := {1} & input.errored]]

values["parameters"] := [[1 | same(1, 2)], [1 | same(1, 1)], [x | off(false); x := 1]]

values["negative numbers"] := sprintf("%d|%05d|%.1f", [-4, -4, 1.25])

values["go patterns"] := [regex.match(`^[\w-.]+$`, "a."), regex.match("a{x}", "a{x}"), regex.match("[&&[]", "["), regex.match(`\<a{2}\>`, "<aa>")]

values["lenient input"] := [to_number("007") + 0, semver.compare("v1.2.3", "1.2.3"), json.marshal("<&>")]
