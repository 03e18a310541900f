"""Stories about the user's own guards, the check after apply, and evidence that proves little."""

import json

from bench import Bench, scenario
from scenarios import GATEWAY, deploy_uncatalogued_cluster

PROTECTED = """[rules.protected-resource.settings]
addresses = ["oci_core_instance.worker[1]", "oci_core_instance.gateway"]
types = ["oci_*_vcn"]
"""


@scenario("terraform")
def after_apply(b: Bench) -> None:
    deploy_uncatalogued_cluster(b)
    b.edit("node_quantity = 3", "node_quantity = 5")
    b.apply("grown")
    b.save(
        "update-applied",
        "A pool was grown, and the state after apply shows it.",
        verb="record",
        args="--state grown.tfstate",
        forbid="update-not-applied",
    )
    b.edit("vc2-2c-4gb", "vc2-4c-8gb")
    b.apply("applied")
    b.save(
        "update-not-applied",
        "The apply of a new pool plan succeeded, but the state after it holds the old one.",
        verb="record",
        args="--state applied.tfstate",
        expect=["update-not-applied lab_cluster.main"],
    )


@scenario("tofu")
def protected(b: Bench) -> None:
    b.deploy("network")
    b.write("planvet.toml", PROTECTED)
    with b.variant():
        b.edit(', "cedar"', "")
        b.edit('"platform"', '"platform-eu"')
        b.plan()
        b.save(
            "protected-neighbour-removed",
            "worker[2] goes while worker[1] is protected, and a protected network is only updated.",
            forbid="protected-resource",
        )
    b.edit(', "birch", "cedar"', "")
    b.edit('"micro"', '"large"')
    b.plan()
    b.save(
        "protected-destroyed",
        "One instance that planvet.toml protects is deleted, and another is replaced.",
        expect=["protected-resource oci_core_instance.worker[1]", f"protected-resource {GATEWAY}"],
        forbid="stateful-destroy",
    )


@scenario("tofu")
def actions(b: Bench) -> None:
    b.deploy("network")
    b.cut('\nresource "oci_core_instance" "gateway"')
    b.append(f"removed {{\n  from = {GATEWAY}\n  lifecycle {{\n    destroy = false\n  }}\n}}")
    b.plan()
    b.save(
        "action-forget",
        "forget came without a new format version, and planvet knows it.",
        expect=[f"forgotten-resource {GATEWAY}"],
        forbid="unrecognised-action incomplete-plan",
    )
    plan = json.loads(b.read("plan.json"))
    gateway = next(entry for entry in plan["resource_changes"] if entry["address"] == GATEWAY)
    gateway["change"]["actions"] = ["archive"]
    b.write("plan.json", json.dumps(plan, separators=(",", ":")) + "\n")
    b.save(
        "action-unrecognised",
        "Edited, since no release writes an action that planvet does not know: this is the plan "
        "of lab-action-forget with that action changed to archive.",
        expect=[f"unrecognised-action {GATEWAY}"],
        forbid="forgotten-resource",
        saved_plan=False,
    )


@scenario("terraform")
def teardown_after_drift(b: Bench) -> None:
    b.deploy("network")
    with b.variant():
        b.edit('"gateway" {', '"bastion" {')
        b.append(f"moved {{\n  from = {GATEWAY}\n  to   = oci_core_instance.bastion\n}}")
        b.plan("-destroy")
        b.save(
            "destroy-after-move",
            "A proper teardown with a moved block pending. The state has the old address.",
            before=["created.json --state created.tfstate"],
            args="--destroy --state created.tfstate",
            forbid="destroy-skipped state-mismatch",
        )
    with b.cloud() as cloud:
        instances = cloud["oci_core_instance"]
        del instances[next(i for i in instances if instances[i]["display_name"] == "gateway")]
        next(iter(cloud["oci_core_vcn"].values()))["display_name"] = "platform-by-hand"
    b.plan("-destroy")
    b.save(
        "destroy-after-drift",
        "A proper teardown after an instance was deleted and the network renamed by hand. The "
        "plan lacks the instance that the state holds, which must not block it.",
        args="--destroy --state created.tfstate",
        forbid="state-lost",
    )
