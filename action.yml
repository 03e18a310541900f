name: planvet
description: Checks Terraform or OpenTofu plans, annotates the sources and writes a step summary.

inputs:
  plans:
    description: Plan files, folders or globs, one to a line.
    required: true
  args:
    description: More arguments for `planvet check`, one to a line, such as `--output=sarif=planvet.sarif`.
    default: ""
  working-directory:
    description: The folder that `plans` and `args` are relative to.
    default: .
  install:
    description: "`true` builds planvet from this action's revision and caches it. `false` uses the one on PATH."
    default: "true"

outputs:
  exit-code:
    description: 0 for a pass, 1 for blocking findings, 2 if not everything could be checked.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    # hashFiles sees only the workspace, and a tag or branch can move.
    - id: source
      if: inputs.install == 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock crates policies wit -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "key=planvet-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/planvet/bin" >> "$GITHUB_PATH"

    - id: cache
      if: inputs.install == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/planvet
        key: ${{ steps.source.outputs.key }}

    # From the action's folder, so that no cargo or rustup setting of the checked repository applies.
    - if: inputs.install == 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path . --root "$RUNNER_TEMP/planvet"

    # Saved now: a cache that waits for the job's end is lost whenever a plan is blocked.
    - if: inputs.install == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/planvet
        key: ${{ steps.source.outputs.key }}

    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PLANS: ${{ inputs.plans }}
        ARGS: ${{ inputs.args }}
      run: |
        words=(check --format github)
        add_lines() { while IFS= read -r line; do [ -z "$line" ] || words+=("$line"); done <<< "$1"; }
        add_lines "$ARGS"
        words+=(--)
        add_lines "$PLANS"
        code=0
        planvet "${words[@]}" < /dev/null || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
