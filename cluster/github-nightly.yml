# Copy this file to .github/workflows/ to switch it on.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # With the baseline's library versions, the job passes on whichever processor the runner has.
      - run: pip install --constraint constraints.txt .
      - run: cluster/nightly.sh --markdown "$GITHUB_STEP_SUMMARY" --junit runs/nightly.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: nightly
          path: runs/
