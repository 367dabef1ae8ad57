#!/usr/bin/env bash
# One issue from `preflight` to `cleanup` under the paranoid profile, in a throw-away repository.
# It needs git and firegate on the PATH, and no account or network.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# step WHO EXIT ARGUMENTS: runs firegate, and stops the walk unless it exits as expected.
step() {
  local who=$1 expected=$2 code=0
  shift 2
  printf '\n%s$ firegate %s\n' "$who" "$*"
  firegate "$@" --format text 2>&1 || code=$?
  echo "[exit $code]"
  [[ $code == "$expected" ]]
}

git init -q -b main "$scratch/shop"
cd "$scratch/shop"
git config user.name Example
git config user.email example@example.com
mkdir -p .firegate/issues src/cart src/billing
echo 'export const maxItems = 10' >src/cart/limits.js
echo 'export const taxRate = 0.2' >src/billing/tax.js
printf '[pipeline]\nprofile = "paranoid"\n' >.firegate.toml
cat >.firegate/issues/SHOP-1.md <<'ISSUE'
# Allow bigger carts

## Scope
- `src/cart/`

## Acceptance criteria
- A cart holds 50 items.
ISSUE
git add -A
git commit -qm 'Open the shop'

# The first run takes the lock, and a second is turned away.
step agent 0 preflight SHOP-1
step 'another agent' 3 preflight SHOP-1

# The first prompt reaches too far.
echo 'Raise the cart limit to 50, and round the tax.' >"$scratch/prompt.md"
step agent 0 dispatch SHOP-1 --from "$scratch/prompt.md"
step person 0 reject SHOP-1 --reason 'Leave the tax alone.'
step agent 5 poll-dispatch SHOP-1

# The second is approved, but a halt beats an approval.
echo 'Raise the cart limit to 50.' >"$scratch/prompt.md"
step agent 0 dispatch SHOP-1 --from "$scratch/prompt.md"
step person 0 approve SHOP-1
step person 0 halt --all --reason 'Release in progress'
step agent 3 poll-dispatch SHOP-1
step person 0 resume --all
step agent 0 poll-dispatch SHOP-1

# The approval armed the scope. No hook is installed here, so the drift reaches a commit.
git switch -qc feat/shop-1
echo 'export const maxItems = 50' >src/cart/limits.js
echo 'export const taxRate = 0.25' >src/billing/tax.js
git commit -qam 'Allow bigger carts'
step agent 6 diff-verify SHOP-1
git restore --source main src/billing/tax.js
git commit -qam 'Leave the tax alone'
step agent 0 diff-verify SHOP-1

echo '1. src/cart/limits.js sets maxItems to 50.' >"$scratch/evidence.md"
step agent 0 'done' --evidence "$scratch/evidence.md"
step agent 0 cleanup SHOP-1
