# For the instructor's private repository, which holds the hidden cases: grades one student's
# repository. No workflow, script or setting of the student's is used.
# Replace my-course/judge with your copy of the judge. STUDENT_REPOSITORIES is a secret: a token
# that can read them.
name: Grade

on:
  workflow_dispatch:
    inputs:
      repository:
        description: The student's repository, as OWNER/NAME
        required: true
      ref:
        description: The commit to grade; by default, the newest

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          path: course
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ inputs.repository }}
          ref: ${{ inputs.ref }}
          token: ${{ secrets.STUDENT_REPOSITORIES }}
          path: work
          persist-credentials: false
      - name: Allow the strongest sandbox
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: my-course/judge@main
        with:
          path: work
          problems: course/problems
          sandbox: namespaces
          install-needs: true
          # The job then fails only on a judge error.
          min-score: 0
          reports: |
            json=results/report.json
            html=results/feedback.html
      # After a judge error, the report gives its cause.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: results
          path: results
