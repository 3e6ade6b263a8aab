#!/usr/bin/env bash
# What ci/slurm does to earlier results, with a stand-in for sbatch. Its argument is ci/slurm.
set -euo pipefail
slurm=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
fail() {
  echo "$1" >&2
  exit 1
}

# submit STATUS SCRIPT: submits over earlier results, to an sbatch that runs SCRIPT.
submit() {
  mkdir -p bin results/{shard-0,shard-1,merged}
  touch -d yesterday results/{shard-0,shard-1,merged}/result.json results/shard-0/fuzz.checkpoint
  printf '#!/bin/sh\n%s\n' "$2" >bin/sbatch
  chmod +x bin/sbatch
  local status=0
  PATH=$scratch/bin:$PATH TENSORCHECK=true "$slurm" 2 results -- fuzz || status=$?
  ((status == $1)) || fail "status $status where sbatch does: $2"
}
leaves() {
  local left
  left=$(cd results && find . -type f -printf '%P\n' | sort | xargs)
  [[ $left == "$*" ]] || fail "left: $left"
}

everything=(merged/result.json shard-0/fuzz.checkpoint shard-0/result.json shard-1/result.json)
submit 2 'echo invalid partition >&2; exit 1'
leaves "${everything[@]}"
submit 2 'echo the job would start at noon >&2'
leaves "${everything[@]}"
submit 2 'case $* in *--array*) echo 7 ;; *) exit 1 ;; esac'
leaves merged/result.json shard-0/fuzz.checkpoint
submit 0 'echo "7;cluster"'
leaves shard-0/fuzz.checkpoint
# A shard may end before sbatch does.
submit 0 'touch -d tomorrow results/shard-1/result.json; echo 7'
leaves shard-0/fuzz.checkpoint shard-1/result.json
