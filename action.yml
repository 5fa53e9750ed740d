name: judge
description: Judges the programs in a repository, and reports in the job's summary and annotations

inputs:
  problems:
    description: The folder that holds the problems. By default, problems/ in `path` or above it
  path:
    description: The folder that holds the programs
    default: .
  problem:
    description: The ids of the problems to judge, one on each line. By default, all
  min-score:
    description: The percentage of the points at which the step succeeds. By default, every case must pass
  time-factor:
    description: What every time limit is multiplied by
  sandbox:
    description: auto, namespaces, landlock or none. A level that cannot be had fails the step
    default: auto
  reports:
    description: Report files to write, one KIND=PATH on each line
  install-needs:
    description: If true, the problems' [needs], test frameworks and crates are installed first, with apt, pip and cargo. Set it only for problems that you trust
    default: "false"
  binary:
    description: A judge that is already installed. By default, this action's sources are built and cached

outputs:
  score:
    description: The points earned; empty after a judge error, which is never a zero
    value: ${{ steps.run.outputs.score }}
  max-score:
    description: The points that could be earned
    value: ${{ steps.run.outputs.max-score }}
  verdict:
    description: AC, or the verdict of the first program that failed
    value: ${{ steps.run.outputs.verdict }}

# Inputs reach the scripts as variables, so that none is ever read as shell code.
runs:
  using: composite
  steps:
    - name: Identify the judge's sources
      id: sources
      if: inputs.binary == ''
      shell: bash
      run: |
        # They are copied out, since Cargo would obey a Cargo.toml or .cargo/ in a folder above them.
        sources=$(mktemp -d "$RUNNER_TEMP/judge-sources-XXXXXX")
        cd "$GITHUB_ACTION_PATH"
        cp -R Cargo.toml Cargo.lock LICENSE action.yml askama.toml build.rs src "$sources"
        cd "$sources"
        files=$(find . -type f | LC_ALL=C sort)
        digest=$({ echo "$files"; xargs git hash-object --no-filters <<<"$files"; } | git hash-object --stdin)
        echo "folder=$sources" >>"$GITHUB_OUTPUT"
        echo "key=judge-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest" >>"$GITHUB_OUTPUT"

    - name: Restore the judge
      id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/judge
        key: ${{ steps.sources.outputs.key }}

    - name: Build the judge
      id: build
      if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        PACKAGE: ${{ steps.sources.outputs.folder }}
      run: |
        cd "$PACKAGE"
        cargo install --quiet --locked --force --path . \
          --root "$RUNNER_TEMP/judge" --target-dir "${CARGO_TARGET_DIR:-$RUNNER_TEMP/judge-build}"

    # Now, since a cache is otherwise saved only by a job that succeeds.
    - name: Save the judge
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/judge
        key: ${{ steps.sources.outputs.key }}

    - name: Judge
      id: run
      shell: bash
      env:
        BINARY: ${{ inputs.binary }}
        FOLDER: ${{ inputs.path }}
        PROBLEMS: ${{ inputs.problems }}
        IDS: ${{ inputs.problem }}
        MIN_SCORE: ${{ inputs.min-score }}
        TIME_FACTOR: ${{ inputs.time-factor }}
        SANDBOX: ${{ inputs.sandbox }}
        INSTALL_NEEDS: ${{ inputs.install-needs }}
        REPORTS: ${{ inputs.reports }}
      run: |
        # Paths are given from the top of the workspace, and the judge runs in the programs' folder.
        whole() { [[ $1 == /* ]] && printf %s "$1" || printf %s "$PWD/$1"; }
        judge=${BINARY:-$RUNNER_TEMP/judge/bin/judge}
        [[ $judge != */* ]] || judge=$(whole "$judge")
        flags=("--sandbox=$SANDBOX")
        [[ -z $PROBLEMS ]] || flags+=("--problems=$(whole "$PROBLEMS")")
        if [[ $INSTALL_NEEDS == true ]]; then
          # From the root folder, no file of the repository can pass for pip.
          script=$(cd -- "$FOLDER" && "$judge" doctor --needs "${flags[@]}")
          (cd / && PIP_BREAK_SYSTEM_PACKAGES=1 bash -ec "$script")
        fi
        flags+=(--color=always)
        [[ -z $MIN_SCORE ]] || flags+=("--min-score=$MIN_SCORE")
        [[ -z $TIME_FACTOR ]] || flags+=("--time-factor=$TIME_FACTOR")
        while read -r id; do
          [[ -z $id ]] || flags+=("--problem=$id")
        done <<<"$IDS"
        while IFS='= ' read -r kind file; do
          [[ -z $kind ]] || flags+=("--report=$kind=${file:+$(whole "$file")}")
        done <<<"$REPORTS"
        cd -- "$FOLDER"
        "$judge" run "${flags[@]}"
