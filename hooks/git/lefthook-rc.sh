# Installed by firegate. The hooks that lefthook writes source this, so firegate outlives `lefthook install`.
case $0 in
  */hooks/pre-commit | */hooks/commit-msg)
    PATH=$PATH:@BIN_DIR@ firegate hook "${0##*/}" "$@" || exit ;;
  */hooks/pre-push)
    firegate_refs=$(cat)
    printf %s "$firegate_refs" | PATH=$PATH:@BIN_DIR@ firegate hook pre-push "$@" || exit
    exec <<END
$firegate_refs
END
    [ -n "$firegate_refs" ] || exec </dev/null ;;
esac
