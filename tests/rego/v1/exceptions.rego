package exceptions

deletes := {r.address | some r in input.resource_changes; "delete" in r.change.actions}

deny_delete contains sprintf("%s is deleted", [address]) if some address in deletes

warn_first contains sprintf("the first delete is %s", [min(deletes)]) if true

violation contains "something is deleted" if count(deletes) > 0

exception contains ["delete", "first"] if count(deletes) > 2

exception contains [""] if count(deletes) == 1
