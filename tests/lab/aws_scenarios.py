"""Stories that need the real AWS provider, which talks to moto on the loopback interface."""

from bench import Bench, scenario

GROUP = "module.app.aws_security_group.app"
ACCOUNT = '{ AWS = "arn:aws:iam::123456789012:root" }'


@scenario("terraform")
def aws_exposure(b: Bench) -> None:
    with b.moto():
        b.deploy("service")
        b.apply("refreshed", "-refresh-only")
        with b.variant():
            b.edit("10.0.0.0/8", "0.0.0.0/0")
            b.plan()
            b.save(
                "ssh-opened",
                "A group that already serves the web to everyone now offers SSH to everyone too.",
                expect=["exposure-widened aws_security_group.web"],
                forbid="drift-reverted cosmetic-update",
            )
        with b.variant():
            b.edit("from_port   = 80", "from_port   = 443")
            b.edit("Visitors", "Visitors, over TLS alone")
            b.plan()
            b.save(
                "public-ports-narrowed",
                "A rule that is open to everyone is rewritten with fewer ports.",
                forbid="exposure-widened drift-reverted",
            )
        with b.variant():
            b.edit(ACCOUNT, '"*"')
            b.plan()
            b.save(
                "topic-any-principal",
                "A topic's policy now lets any principal publish.",
                expect=["exposure-widened aws_sns_topic.orders"],
                forbid="cosmetic-update",
            )
        with b.variant():
            condition = '{ StringEquals = { "aws:SourceAccount" = "123456789012" } }'
            b.edit(ACCOUNT, f'"*"\n      Condition = {condition}')
            b.plan()
            b.save(
                "topic-any-principal-of-account",
                "The principal becomes *, but a condition keeps it to one account.",
                forbid="exposure-widened",
            )
        b.cut('\nresource "aws_security_group" "jobs"')
        b.plan()
        b.save(
            "group-removed-with-its-rule",
            "A group goes together with the rule that names it. The other group's ingress still "
            "lists it, but only mirrors that rule, so nothing blocks the delete.",
            forbid="destroy-blocked stateful-destroy exposure-widened",
        )


@scenario("terraform")
def aws_maintenance_window(b: Bench) -> None:
    with b.moto():
        b.deploy("database")
        b.edit("db.t3.micro", "db.t3.large")
        b.plan()
        b.save(
            "rds-resize-deferred",
            "A database gets a larger class, which AWS holds back for the maintenance window.",
            expect=["deferred-update aws_db_instance.reports"],
            forbid="silent-noop-update stateful-destroy protection-removed",
        )
        b.edit("apply_immediately   = false", "apply_immediately   = true")
        b.plan()
        b.save(
            "rds-resize-immediate",
            "The same resize with apply_immediately.",
            forbid="deferred-update silent-noop-update",
        )


@scenario("terraform")
def aws_postponed_read(b: Bench) -> None:
    with b.moto():
        b.use("app", "app/main.tf")
        b.deploy("platform")
        with b.variant():
            b.edit("first-release", "second-release")
            b.plan()
            b.save(
                "module-depends-on",
                "A parameter changes. The module depends on it, so its data source is read only "
                "during apply, and a group is replaced for a VPC id that will be the same.",
                expect=[f"unknown-forces-replace {GROUP}"],
                forbid="replace-cascade list-reorder-replace destroy-blocked",
            )
        b.edit("10.50.0.0/16", "10.60.0.0/16")
        b.plan()
        b.save(
            "module-vpc-replaced",
            "The same read is postponed, but now because the VPC is replaced: its id will differ.",
            expect=["replace-cascade aws_vpc.main"],
            forbid="unknown-forces-replace destroy-blocked",
        )
