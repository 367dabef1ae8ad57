if has_earlier; then run_earlier "$@" || exit; fi
