#!/bin/sh
# exits.sh STATUS COMMAND...: runs the command, and fails unless it exits with that status.
expected=$1
shift
"$@"
status=$?
[ "$status" -eq "$expected" ] && exit 0
echo "exit status $status, but $expected was expected" >&2
exit 1
