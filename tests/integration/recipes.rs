//! Runs the commands of the CI recipes, as docs/ci.md gives them, and of the GitHub action.

use serde_json::Value;

use crate::support::{Scratch, needs, repository, skip};
use crate::team_repository::{APPENDED, APPLIED, QUEUES, REORDERED, Team, code_blocks};

fn recipe(heading: &str) -> String {
    code_blocks("ci.md", heading).remove(0)
}

fn yaml(text: &str) -> Value {
    yaml_serde::from_str(text).unwrap()
}

fn action() -> String {
    std::fs::read_to_string(repository("action.yml")).unwrap()
}

/// A branch that reorders the queues and switches off the rule that would say so.
fn pull_request_that_approves_itself() -> Team {
    let team = Team::with_stack();
    team.sh(&code_blocks("ci.md", "A pull request must not approve itself")[1]).exits(0);
    team.sh("git add -A; git commit -m adopt; git remote add origin .; git switch -c change").exits(0);
    team.files.write("infra/terraform.tfvars", REORDERED);
    team.files.write("planvet.toml", "fail_on = 'never'\n[rules]\nindex-shift = 'off'\n");
    team
}

#[test]
fn actionlint_accepts_the_workflow_with_this_action() {
    if !needs(&["actionlint", "check-jsonschema", "git"]) {
        return;
    }
    let team = Team::new();
    team.files.write("planvet/action.yml", action());
    team.files
        .write(".github/workflows/plan.yml", recipe("GitHub Actions").replace("OWNER/planvet@COMMIT", "./planvet"));
    team.files.write(".gitlab-ci.yml", recipe("GitLab"));
    team.sh("actionlint
        check-jsonschema --builtin-schema vendor.github-actions planvet/action.yml
        check-jsonschema --builtin-schema vendor.gitlab-ci .gitlab-ci.yml")
        .exits(0);
}

#[test]
fn github_blocks_with_the_base_configuration() {
    if !needs(&["git", "terraform"]) {
        return;
    }
    let team = pull_request_that_approves_itself();
    let steps = &yaml(&recipe("GitHub Actions"))["jobs"]["plan"]["steps"];
    team.sh(steps[2]["run"].as_str().unwrap()).exits(0);
    team.sh("git clone --branch main . .base").exits(0);
    let action = yaml(&action());
    let check = action["runs"]["steps"].as_array().unwrap().last().unwrap()["run"].as_str().unwrap();
    let [plans, args] = ["plans", "args"].map(|input| steps[4]["with"][input].as_str().unwrap());
    let run = team
        .sh(&format!("export PLANS='{plans}' ARGS='{args}' GITHUB_OUTPUT=out GITHUB_STEP_SUMMARY=summary\n{check}"));
    run.exits(1).says("::error file=infra/main.tf,line=");
    assert_eq!(team.files.read("out"), "exit-code=1\n");
    for report in ["summary", "planvet.md", "planvet.sarif"] {
        assert!(team.files.read(report).contains("index-shift"), "{report}");
    }
}

#[test]
fn gitlab_blocks_with_the_base_configuration() {
    if !needs(&["git", "terraform"]) {
        return;
    }
    let team = pull_request_that_approves_itself();
    let job = &yaml(&recipe("GitLab"))["planvet"];
    let script: Vec<_> = job["script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    team.sh(&format!("export TMPDIR=$OUTSIDE CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main\n{}", script.join("\n")))
        .exits(1);
    for report in job["artifacts"]["reports"].as_object().unwrap().values() {
        let text = team.files.read(report.as_str().unwrap());
        assert!(text.contains("index-shift") && text.contains("\"infra/main.tf\""), "{text}");
    }
}

#[test]
fn atlantis_gets_its_verdict_as_text() {
    if !needs(&["git", "terraform"]) {
        return;
    }
    let team = pull_request_that_approves_itself();
    let steps = &yaml(&recipe("Atlantis"))["workflows"]["planvet"]["policy_check"]["steps"];
    let step = steps[1]["run"].as_str().unwrap().replace("/etc/planvet", "$OUTSIDE");
    let check = |names: &str| {
        team.files.write("infra/terraform.tfvars", names);
        let show = "cd infra; SHOWFILE=$PWD/default.json; terraform plan -out=tfplan >&2; terraform show -json tfplan > $SHOWFILE";
        team.sh(&format!("{show}\n{step}")).exits(0).stdout
    };
    assert!(check(APPENDED).starts_with("FAIL - planvet - Not checked"), "the configuration is missing");
    ["planvet.toml", "history.jsonl"].iter().for_each(|name| team.home.write(name, ""));
    assert!(check(REORDERED).starts_with("FAIL - planvet - Blocked"));
    assert!(check(APPENDED).starts_with("PASS"));
}

#[test]
fn three_terragrunt_units_feed_one_run() {
    if !needs(&["git", "terraform", "terragrunt"]) {
        return;
    }
    let team = Team::new();
    let write_unit = |unit: &str, names: &str| {
        team.files.write(&format!("{unit}/main.tf"), QUEUES);
        team.files.write(&format!("{unit}/terragrunt.hcl"), format!("inputs = {{ {names} }}\n"));
    };
    ["dev/queues", "prod/queues", "prod/events"].iter().for_each(|unit| write_unit(unit, APPLIED));
    let terragrunt = |script: &str| team.sh(&format!("export TG_TF_PATH=terraform\n{script}"));
    terragrunt("terragrunt run --all --non-interactive -- apply").exits(0);
    write_unit("dev/queues", APPENDED);
    write_unit("prod/queues", REORDERED);
    let run = terragrunt(&recipe("Terragrunt")).exits(1).says("error[index-shift]").says("[prod/queues/main.tf:");
    run.says("dev/queues: 1 to create")
        .says("prod/events: no changes")
        .says("prod/queues: 3 to replace")
        .says("in 3 plans");
}

#[test]
fn the_kubernetes_job_refuses_a_destroy_that_lost_its_state() {
    if !needs(&["git", "terraform"]) {
        return;
    }
    let team = Team::new();
    team.files.write("main.tf", QUEUES);
    team.files.write("terraform.tfvars", APPLIED);
    let job = yaml(&recipe("A Kubernetes job that guards a destroy"));
    let destroy = job["spec"]["template"]["spec"]["containers"][0]["args"][0].as_str().unwrap();
    let run = |script: &str| team.sh(&format!("STACK=preview HISTORY=$OUTSIDE/history.jsonl\n{script}"));
    run(r#"terraform plan -out=tfplan; planvet apply tfplan --stack "$STACK" --history "$HISTORY""#).exits(0);
    run(&format!("mv terraform.tfstate elsewhere\n{destroy}")).exits(1).says("destroy-skipped");
    run(&format!("mv elsewhere terraform.tfstate\n{destroy}")).exits(0).says("3 destroyed");
}

#[test]
fn sarif_is_valid_by_its_schema() {
    let Some(schema) = std::env::var_os("PLANVET_TEST_SARIF_SCHEMA").filter(|path| std::path::Path::new(path).exists())
    else {
        skip("PLANVET_TEST_SARIF_SCHEMA names no file");
        return;
    };
    if !needs(&["check-jsonschema"]) {
        return;
    }
    let scratch = Scratch::new();
    for case in ["aws-rds-replace", "aws-into-module-without-moved", "lab-reorder-subnet", "lab-target"] {
        scratch.copy(&repository("tests/corpus").join(case), &format!("é {case}"));
    }
    scratch.write("broken/plan.json", "{");
    scratch.write("planvet.toml", "[[waivers]]\nrule = 'stateful-destroy'\naddress = '*'\nreason = 'Backed up'\n");
    let run =
        scratch.planvet(&["check", "*/plan.json", "--format", "sarif"]).exits(2).says("suppressions").says("%C3%A9%20");
    scratch.write("out.json", run.says("planvet/not-checked").stdout);
    // One of the schema's own patterns is not valid in ECMAScript's Unicode mode.
    scratch
        .command("check-jsonschema")
        .args(["--regex-variant", "nonunicode", "--schemafile"])
        .arg(schema)
        .arg("out.json")
        .assert()
        .success();
}
