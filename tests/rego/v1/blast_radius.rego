package blast_radius

score := sum([data.limits.weights[action] |
	some r in input.resource_changes
	some action in r.change.actions
])

grade := "high" if {
	score > data.limits.score * 2
} else := "medium" if {
	score > data.limits.score
} else := "low"

deny contains sprintf("score %d is %s: %.1f%% of the limit", [score, grade, ((score * 100) / data.limits.score) + 0.25]) if {
	grade != "low"
}
