# Save as .github/workflows/firegate.yml, and make the job a required check.
name: firegate

on:
  pull_request:
    # A new title, target or label can change the verdict.
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
  merge_group:

permissions:
  contents: read
  issues: read
  pull-requests: read

jobs:
  scope:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      # Name the repository that holds your copy of firegate, and a tag or commit in it.
      - uses: OWNER/firegate@v0.1.0
        # For issues in Linear:
        # env:
        #   LINEAR_API_KEY: ${{ secrets.LINEAR_API_KEY }}
