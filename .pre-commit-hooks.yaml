# These run the firegate on the PATH, which is the one that the agent's hooks run and whose state they share.
- id: firegate
  name: firegate
  description: Refuse a commit that holds a secret, or that leaves the armed scope
  entry: firegate hook pre-commit
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0

- id: firegate-commit-msg
  name: firegate (commit message)
  description: Add a Refs trailer for the armed issue
  entry: firegate hook commit-msg
  language: system
  stages: [commit-msg]
  always_run: true
  minimum_pre_commit_version: 3.2.0

- id: firegate-pre-push
  name: firegate (push)
  description: Refuse a push of a secret, to a protected branch, or that leaves the armed scope
  entry: hooks/ci/pre-push.sh
  language: script
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
