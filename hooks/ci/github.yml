# Make the job `scope` a required check. Each `uses:` of firegate names the repository that holds it,
# and a release's tag or a commit there.
name: firegate

on:
  pull_request:
    # A new title, target or label can change the verdict.
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
  merge_group:
  issue_comment:
  push:
    branches: [main, master]

permissions:
  contents: read
  issues: read
  pull-requests: read

jobs:
  scope:
    if: github.event_name != 'issue_comment' && github.event_name != 'push'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/firegate@REF
        # For issues in Linear; Jira takes JIRA_EMAIL and JIRA_API_TOKEN:
        # env:
        #   LINEAR_API_KEY: ${{ secrets.LINEAR_API_KEY }}

  # With no release to fetch, firegate is built. Only the default branch's cache serves every pull request.
  cache:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/firegate@REF
        with:
          check: false

  # A person's `firegate: allow` comment changes the verdict, but a run that a comment starts is no
  # check of the pull request. So this runs the last check again, which decides whose comment counts.
  again:
    if: >-
      github.event.issue.pull_request &&
      (contains(github.event.comment.body, 'firegate: allow') || contains(github.event.changes.body.from, 'firegate: allow'))
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      actions: write
      pull-requests: read
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.issue.number }}
        run: |
          head=$(gh pr view "$NUMBER" --json headRefOid --jq .headRefOid)
          run=$(gh run list --workflow "$GITHUB_WORKFLOW" --commit "$head" --limit 1 --json databaseId --jq '.[].databaseId')
          conclusion() { gh run view "$run" --json conclusion --jq .conclusion; }
          until [[ -z $run || -n $(conclusion) ]]; do sleep 10; done
          # Not a stranger's first run, which waits for a maintainer's approval.
          if [[ -n $run && $(conclusion) != action_required ]]; then gh run rerun "$run"; fi
