# Makes, in an empty directory, a repository whose state holds a record of every kind.
# LIB-7 is armed on `work`, with a person's change to notes.txt from before. LIB-8 is halted.
git init -q --template=
mkdir -p .firegate/issues loans fines
echo 1 | tee loans/limit fines/rate notes.txt >/dev/null
printf '# Renew\n\n## Scope\n- `loans/`\n\n## Acceptance criteria\n- Loans renew\n' >.firegate/issues/LIB-7.md
printf '# Fine\n\n## Scope\n- `fines/`\n' >.firegate/issues/LIB-8.md
cat >.firegate.toml <<'END'
[pipeline]
profile = "paranoid"

[[gate]]
name = "test"
run = ["sh", "-c", "test ! -e ~/kill || kill -KILL $PPID"]
END
git add -A
git commit -qm Start
git switch -qc work
firegate init --yes --host claude
firegate trust --yes

echo mine >>notes.txt
firegate preflight LIB-7
echo 'Renew twice.' | firegate dispatch LIB-7 --from -
firegate approve LIB-7
firegate poll-dispatch LIB-7
firegate scope-widen --path docs/ --reason 'The manual too'
firegate halt LIB-8 --reason 'Not yet'

# A note whose event fails at once, since the webhook's variable is not set.
mkdir -p ~/away/firegate
printf '[webhook]\nurl_env = "UNSET"\n' >~/away/firegate/config.toml
XDG_CONFIG_HOME=~/away firegate note --blocked 'The limit is not decided'
until firegate webhook list | grep -q failed; do sleep 0.05; done

echo 2 >loans/limit
git commit -qm 'Renew twice' loans
echo 3 >loans/limit
firegate checkpoint thrice
git restore loans
firegate verify
firegate review --pass --reviewer security --note 'Looks right'
echo '1. loans/limit is 2' | firegate done --evidence -

# A `finish` that is killed in its gate.
git stash -q
touch ~/kill
echo 4 >loans/limit
git commit -qam 'Renew more'
firegate finish --merge && exit 1
rm ~/kill
git stash pop -q

# Drift that the agent hears of, and an undo whose note is held.
hook() {
  printf '{"cwd": "%s", "hook_event_name": "%s", "tool_name": "run_shell_command", "tool_input": {"command": "%s"}}' \
    "$PWD" "$1" "$2" | firegate hook gemini
}
echo 2 >fines/rate
hook AfterTool 'make'
hook BeforeTool 'git restore fines/rate'
git restore fines/rate

# A conversation that has just been cleared, in a work tree with no fire.
git worktree add -q ~/side main
printf '{"cwd": "%s", "hook_event_name": "SessionStart", "source": "clear", "session_id": "two"}' ~/side |
  firegate hook claude

# A person's edit there, between the agent's first change and their next prompt.
in_side() {
  printf '{"cwd": "%s", "hook_event_name": "%s", "session_id": "three", "tool_name": "Bash", "tool_input": {"command": "touch new"}}' \
    ~/side "$1" | firegate hook claude
}
in_side PreToolUse
in_side PostToolUse
sleep 0.02
echo mine >~/side/idea.txt
in_side UserPromptSubmit
rm ~/side/idea.txt
