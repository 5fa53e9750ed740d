# For a student's repository, as .github/workflows/judge.yml: feedback at each push.
# The student controls this run, so it gets visible cases only, and its score is no grade.
# Replace my-course/judge with your copy of the judge, and my-course/handout with a public
# repository of what `judge export student` wrote.
name: Judge

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  judge:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # A case that you mend there reaches every student at their next push.
      - uses: actions/checkout@v5
        with:
          repository: my-course/handout
          path: .course
          persist-credentials: false
      - uses: my-course/judge@main
        with:
          problems: .course/problems
          install-needs: true
