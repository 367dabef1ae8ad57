if has_earlier; then
  refs=$(cat; echo .)
  printf %s "${refs%.}" | run_earlier "$@" || exit
  printf %s "${refs%.}" | FIREGATE_CALLER="$PWD:$earlier" sh "$0" "$@"
  exit
fi
