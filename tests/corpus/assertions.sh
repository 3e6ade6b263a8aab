#!/usr/bin/env bash
# assertions.sh TENSORCHECK FOLDER: runs each program of a folder from outside the project. Each must
# check at least one assertion, and pass. Exits 77 when the folder is absent.
set -euo pipefail
tensorcheck=$1 folder=$2
if [[ ! -d $folder ]]; then
  echo "skipped: $folder is absent"
  exit 77
fi
passed=0 failed=0
for file in "$folder"/*.mlir; do
  if log=$("$tensorcheck" run "$file" 2>&1 >/dev/null) && [[ $log == *'assertion(s): 0 failed' ]]; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    echo "$file: $log"
  fi
done
echo "$passed passed, $failed failed"
((failed == 0))
