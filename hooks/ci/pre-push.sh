#!/bin/sh
# pre-commit and prek keep git's list of refs to themselves, and describe one of them in variables.
set -eu
new=$(git rev-parse --verify "${PRE_COMMIT_TO_REF:-$PRE_COMMIT_LOCAL_BRANCH}")
old=${PRE_COMMIT_FROM_REF:-$(echo "$new" | tr 1-9a-f 0)}
echo "$PRE_COMMIT_LOCAL_BRANCH $new $PRE_COMMIT_REMOTE_BRANCH $old" |
  firegate hook pre-push "$PRE_COMMIT_REMOTE_NAME" "$PRE_COMMIT_REMOTE_URL"
