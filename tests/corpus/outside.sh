#!/usr/bin/env bash
# outside.sh FILECHECK FILE PREFIX COMMAND...: runs the command on a file from outside the project
# and checks its output against the file's own PREFIX lines. Exits 77 when the file is absent.
set -euo pipefail
filecheck=$1 file=$2 prefix=$3
shift 3
if [[ ! -e $file ]]; then
  echo "skipped: $file is absent"
  exit 77
fi
"$@" "$file" | "$filecheck" "$file" --check-prefix="$prefix"
