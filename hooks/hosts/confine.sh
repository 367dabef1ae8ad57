# Written by firegate. An approved command's first line reads this file, which has the shell start
# over, confined to the scope. The second time round, its parent is firegate's supervisor.
if [ "${FIREGATE_CONFINED-}" = "$PPID" ]; then
  return 0
elif [ -n "${ZSH_EXECUTION_STRING-}" ]; then
  exec PROGRAM run "$@" -- "${${:-/proc/$$/exe}:A}" -c "$ZSH_EXECUTION_STRING"
elif [ -n "${BASH_EXECUTION_STRING-}" ]; then
  exec PROGRAM run "$@" -- "$BASH" -c "$BASH_EXECUTION_STRING"
fi
case " $* " in *" --if-possible "*) return 0 ;; esac
echo 'firegate: only `bash -c` and `zsh -c` can be confined. Put FIREGATE_UNCONFINED=1 before the command.' >&2
return 1
