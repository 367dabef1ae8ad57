#!/bin/sh
# Installed by firegate. `firegate uninstall` removes it and gives back what was there.
earlier=@EARLIER@
# The variable ends the circle if that hook calls this one.
has_earlier() { [ -f "$earlier" ] && [ -x "$earlier" ] && [ "$FIREGATE_CALLER" != "$PWD:$earlier" ]; }
run_earlier() { FIREGATE_CALLER="$PWD:$earlier" "$earlier" "$@"; }
