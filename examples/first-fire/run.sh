#!/usr/bin/env bash
# One fire in a scratch repository: drift is stopped at the edit, on disk, at the commit, at the push and by
# diff-verify. It plays the agent's part, and touches nothing outside its own temporary home.
set -euo pipefail

PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
unset XDG_CONFIG_HOME
export GIT_CONFIG_GLOBAL=$HOME/.gitconfig

step() { printf '\n== %s\n' "$1"; }

# Sends the hook what Claude Code would: an event, a tool and its input.
hook() {
  printf '{"hook_event_name":"%s","cwd":"%s","tool_name":"%s","tool_input":%s}' "$1" "$PWD" "$2" "$3" |
    firegate hook claude
}

# Shows the hook's reply, which must hold the given text.
answers() {
  local reply
  reply=$(hook "${@:2}")
  echo "$reply"
  [[ $reply == *"$1"* ]]
}

refused() { if "$@"; then echo "this should have been refused" >&2; exit 1; fi; }

git config --global user.name Dev
git config --global user.email dev@example.com
git init -q --bare -b main ~/origin.git
git init -q -b main ~/shop
cd ~/shop
mkdir -p src/auth src/billing
echo 'export const minutes = 30' > src/auth/session.ts
echo 'export const days = 30' > src/billing/invoice.ts

step "Set up, and arm the issue's scope"
firegate init --yes --host claude --format text
git add -A && git commit -qm 'Open the shop'
git remote add origin ~/origin.git && git push -qu origin main
git switch -qc feat/acme-42-sessions
firegate scope-arm ACME-42 --from-description - --format text <<'ISSUE'
Sessions expire too early.

## Scope
- `src/auth/`
ISSUE

step "An edit in scope, and the tests, need no prompt"
answers '"allow"' PreToolUse Write "{\"file_path\":\"$PWD/src/auth/session.ts\",\"content\":\"export const minutes = 60\"}"
answers '"allow"' PreToolUse Bash '{"command":"npm test 2>&1 | tail -20"}'
echo 'export const minutes = 60' > src/auth/session.ts

step "An edit outside it is denied, in the shell too"
answers scope-exceeded PreToolUse Write "{\"file_path\":\"$PWD/src/billing/invoice.ts\",\"content\":\"\"}"
answers scope-exceeded PreToolUse Bash '{"command":"cd src && sed -i s/30/60/ */*.ts"}'

step "What a script does is seen right after it has run"
echo 'export const days = 60' > src/billing/invoice.ts
answers scope-exceeded PostToolUse Bash '{"command":"node codemod.js"}'

step "The commit is refused"
refused git commit -qam 'Lengthen sessions'

step "Past that hook, the push is refused, and diff-verify fails"
git commit -qam 'Lengthen sessions' --no-verify
refused git push -q origin HEAD
refused firegate diff-verify --format text

step "With the drift undone, the work goes through"
git restore --source=main -- src/billing/invoice.ts
git commit -qam 'Leave billing alone'
git push -q origin HEAD
firegate diff-verify --format text
firegate scope-disarm --format text
