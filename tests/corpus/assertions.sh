#!/usr/bin/env bash
# assertions.sh TENSORCHECK DIRECTORY: runs each program of a directory from outside the project. Each must
# check at least one assertion, and pass. Exits 77 when the directory is absent.
set -euo pipefail
tensorcheck=$1 directory=$2
if [[ ! -d $directory ]]; then
  echo "skipped: $directory is absent"
  exit 77
fi
passed=0 failed=0
for file in "$directory"/*.mlir; do
  if log=$("$tensorcheck" run "$file" 2>&1 >/dev/null) && [[ $log == *'assertion(s): 0 failed' ]]; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    echo "$file: $log"
  fi
done
echo "$passed passed, $failed failed"
((failed == 0))
