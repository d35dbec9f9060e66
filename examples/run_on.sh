#!/bin/sh
# run_on.sh ANYFIRE BACKEND COMMAND...
# Runs the command on that backend. If it is unavailable, says why and exits with 77, for "skipped".
anyfire=$1
export ANYFIRE_BACKEND="$2"
shift 2

reason=$("$anyfire" why "$ANYFIRE_BACKEND" 2>&1) && exec "$@"
echo "$reason"
case ",${ANYFIRE_TEST_REQUIRE:-cpu}," in
    *",$ANYFIRE_BACKEND,"*) exit 1 ;;
    *) exit 77 ;;
esac
