package modules

warn contains sprintf("%s is %d steps deep", [resource.address, count(path)]) if {
	walk(input.planned_values, [path, value])
	"child_modules" in path
	some resource in value.resources
}
