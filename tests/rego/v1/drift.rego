package drift

changed(r) := {key | some key, value in r.change.before; r.change.after[key] != value}

warn contains sprintf("%s drifted in %s", [r.address, concat(", ", changed(r))]) if some r in input.resource_drift
