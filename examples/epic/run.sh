#!/usr/bin/env bash
# An epic of four issues from `plan` to a linear history, in a throw-away repository.
#
#         +-> 102 --+        102 and 103 both claim src/schema.sql at first.
#   101 --+         +-> 104
#         +-> 103 --+
#
# The script plays the person, the orchestrator and the agents. It needs git and firegate on the PATH, and
# no account or network.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
worktree=() # by issue number

# step EXIT ARGUMENTS: runs firegate, and stops the walk unless it exits as expected.
step() {
  local expected=$1 code=0
  shift
  printf '\n%s$ firegate %s\n' "${PWD##*/}" "$*"
  firegate "$@" --format text 2>&1 || code=$?
  [[ $code == "$expected" ]]
}

# issue NUMBER TITLE BLOCKERS PATH...
issue() {
  {
    printf -- '---\nparent: 100\nblocked_by: [%s]\n---\n# %s\n\n## Scope\n' "$3" "$2"
    printf -- '- %s\n' "${@:4}"
    printf '\n## Acceptance criteria\n- [ ] The script runs\n'
  } >".firegate/issues/$1.md"
}

# ready ISSUE...: checks what `next` says may start now.
ready() {
  step 0 next 100
  [[ $(firegate next 100 | sed 's/.*"ready":\[\([^]]*\)\].*/\1/' | tr -d '"' | tr , ' ') == "$*" ]]
}

start() {
  printf '\n%s$ firegate start %s\n' "${PWD##*/}" "$1"
  worktree[$1]=$(firegate start "$1" | sed 's/.*"worktree":"\([^"]*\)".*/\1/')
  echo "${worktree[$1]}"
}

# work ISSUE FILE SUBJECT: what an agent does in its work tree.
work() (
  cd "${worktree[$1]}"
  mkdir -p "${2%/*}"
  echo "echo '$3'" >"$2"
  git add "$2"
  git commit -qm "$3"
  step 4 done
  step 0 verify
  step 0 done --evidence - <<<"1. The gate 'scripts' runs $2"
)

land() (
  cd "${worktree[$1]}"
  step 0 finish --merge
)

git init -q -b main "$scratch/library"
cd "$scratch/library"
git config user.name Example
git config user.email example@example.com
mkdir -p .firegate/issues
echo '# Lend books' >.firegate/issues/100.md
issue 101 'Store loans' '' src/store/ src/schema.sql
issue 102 'Renew loans' 101 src/renew/ src/schema.sql
issue 103 'Charge fines' 101 src/fines/ src/schema.sql
issue 104 'Report on loans and fines' '102, 103' src/report/
cat >.firegate.toml <<'CONFIG'
[[gate]]
name = "scripts"
run = ["sh", "-ec", "for script in src/*/*.sh; do sh $script; done"]
timeout = "1m"
CONFIG
step 0 init --yes --host claude
step 0 trust --yes
git add -A
git commit -qm Start

# The overlap puts 102 and 103 in waves of their own.
step 0 plan 100
ready 101
start 101
work 101 src/store/loans.sh 'Store loans'
land 101

# It is a lock too.
start 102
step 3 start 103

# A person sees that 103 can do without the schema, and the two run side by side.
issue 103 'Charge fines' 101 src/fines/
git commit -qam 'Leave the schema to the renewals'
ready 103
start 103
step 0 list
work 102 src/renew/renew.sh 'Renew loans'
work 103 src/fines/charge.sh 'Charge fines'
land 102
land 103

ready 104
start 104
work 104 src/report/report.sh 'Report on loans and fines'
land 104
ready

echo
[[ -z $(git rev-list --merges main) && -z $(git status --porcelain) ]]
git log --reverse --format='history: %s' main
