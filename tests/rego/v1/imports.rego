package imports

import data.lib.plan
import data.lib.plan as helpers

deny contains sprintf("the plan %s %s", [plan.verb(r), r.address]) if {
	some r in plan.managed
	helpers.does(r, "delete")
}

warn_queues contains r.address if some r in data.lib.plan.of_type("aws_sqs_queue")
