# Graphical git clients often lack the shell's PATH.
PATH=$PATH:@BIN_DIR@
command -v firegate >/dev/null && exec firegate hook @HOOK@ "$@"
echo "firegate is not on the PATH, so this is refused: install it, or delete $0" >&2
exit 1
