# Built-ins and corners of the language, most of them where interpreters tend to differ.
package functions

warn contains sprintf("%s = %v", [name, value]) if {
	input.errored
	some name, value in values
}

or_undefined(results) := results[0] if {
	count(results) > 0
} else := "undefined"

values["mismatch"] := sprintf("%s %d %t %d %s %f", [1, "a", true, 1.5, null, 2])

values["missing"] := sprintf("%s and %s", ["a"])

values["extra"] := sprintf("%s", ["a", 2, [3]])

values["padding"] := sprintf("%5s|%-5s|%.2s|%05d|%-4d|%+d|%x|%6.2f|%v|100%%", ["a", "b", "cde", 4, 5, 6, 255, 1.239, 0.5])

values["positions"] := sprintf("%[2]s %[1]s %s", ["a", "b"])

values["nested"] := sprintf("%v %s", [{"a": [1, null, "q\"\n"], "b": {2}}, set()])

values["count of null"] := or_undefined([x | x := count(input.errored)])

values["lower of a number"] := or_undefined([x | x := lower(input.errored)])

values["bad number"] := or_undefined([x | x := to_number("ten")])

values["bad json"] := or_undefined([x | x := json.unmarshal("{")])

values["bad base64"] := or_undefined([x | x := base64.decode("!")])

values["members of a scalar"] := [x | some x in input.errored]

values["index of a scalar"] := [x | x := input.errored[_]]

values["every of a scalar"] := [1 | every x in input.errored { x }]

values["in a scalar"] := 1 in input.errored

values["numbers"] := [to_number("10"), to_number(null), to_number(true), to_number("1.5"), 7 / 2, 6 / 2, 7 % 4, round(2.5), abs(-1)]

values["order"] := [sort([3, "a", null, true, [1]]), null < 1, "a" > 1, max([1, 2]), 1 == 1.0]

values["split"] := [split("a,b", ","), split("ab", ""), split("", ","), regex.split(`\s*`, "a b"), regex.split(",", ",a,")]

values["text"] := [substring("héllo", 1, 3), substring("ab", 5, 1), indexof("héllo", "l"), count("é"), trim("xax", "x"), format_int(10, 2)]

values["find"] := [regex.find_n(`\d+`, "a1b22c3", 2), regex.replace("ab", `(a)(b)`, "$2$1"), regex.is_valid("(")]

values["globs"] := [glob.match("*.b", [], "a.c.b"), glob.match("**.b", [], "a.c.b"), glob.match("*", null, "a.b"), glob.match("s3:*", [":"], "s3:Get"), glob.match("[a-c]?", [], "bx")]

values["cidrs"] := [net.cidr_contains("10.0.0.0/8", "10.1.2.3"), net.cidr_contains("0.0.0.0/0", "::/0"), net.cidr_is_valid("10.0.0.1")]

values["objects"] := [object.union({"a": {"b": 1}}, {"a": {"c": 2}}), object.remove({"a": 1}, ["a"]), object.get({"a": [5]}, ["a", 0], 0), json.filter({"a": {"b": 1, "c": 2}}, ["a/b"])]

values["lists"] := [array.slice([1, 2, 3], -1, 2), array.concat([1], [2]), numbers.range(3, 1), union({{1}, {2}}), {1, 2} & {2}]

values["encodings"] := [base64.encode("é"), hex.encode("a"), json.marshal({"b": {1}, "a": 1.5}), units.parse_bytes("2KiB"), type_name(set())]
