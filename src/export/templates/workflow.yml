# Feedback on the visible cases at each push. It is not the grade.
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
      @STEPS@
        with:
          install-needs: true
