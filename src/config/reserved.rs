//! The ids that a config may not give to a rule or a mapping of its own.

/// The built-in ids of version 0.1.0. The list never grows: a config that already has a rule called
/// `publish` must still load once a built-in one has that name, and both then hold.
pub(super) const IDS: &str = "\
    agent-instructions agent-merge amend-published assertion-removed changelog changeset \
     ci-workflows conflict-marker delete-outside delete-root delete-unresolved discard-tree \
     file-budget firegate-files force-push force-with-lease generated-output git-clean \
     git-directory go-lock go-test hook-bypass hook-managers host-settings issue-text js-barrel \
     js-lock js-test js-test-flat js-test-tree js-workspace-lock jvm-lock jvm-test line-budget \
     lock-file persons-decision php-lock private-key protected-branch protected-branch-delete \
     provider-token python-barrel python-lock python-test python-test-beside python-test-flat \
     python-test-package python-workspace-lock readme rebase-published redirect-state remote-code \
     reset-hard ruby-lock ruby-test rust-barrel rust-lock rust-snapshot rust-test \
     rust-test-beside rust-workspace-lock secret-file secret-folder self-approval shell-startup \
     stash-drop test-deleted test-directory test-focused test-skipped unparsed-shell \
     worktree-force-remove";
