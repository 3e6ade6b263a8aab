#!/usr/bin/env bash
# ci/slurm on a real Slurm. Needs SOURCE, TENSORCHECK and UNRULY_PLUGIN in the environment.
set -euo pipefail
# shellcheck source=tests/campaign/cluster.sh
source "$SOURCE/tests/campaign/cluster.sh"
start_cluster "$SOURCE/.deps/slurm"
cd "$cluster"

# Sets `array` and `merge` to the ids of the jobs.
submit() {
  local ids
  ids=$("$SOURCE/ci/slurm" "$@")
  { read -r _ _ array && read -r _ _ merge; } <<<"$ids"
}
await() { eventually "job $1 has ended" queue_is_empty --jobs="$1"; }
has() { grep -qF -- "$2" "$1" || fail "$1 lacks '$2'"; }
lacks() { ! grep -qF -- "$2" "$1" || fail "$1 has '$2'"; }
# Of a result: from the counts to the notes, without what only a merged one has.
outcome_in() { sed -n '/^  "counts"/,/^  "notes"/p' "$1/result.json"; }
has_finding() { grep -qs '"verdict"' "$1"; }

# This campaign mostly waits for its kernel, which leaves the processor to the others.
export RUNNING=hang
idling=(fuzz --backend "$UNRULY_PLUGIN" --timeout 100ms --shrink-time 100ms)

# Slurm looks at time limits every 30 s, so this one starts first and is judged last.
submit 1 limited --time=1 -- "${idling[@]}" --time 1h
limited=$merge

echo "A lost shard is named, and a second submission completes the campaign."
# shellcheck disable=SC2016 # It is to stay text.
odd='a "b" $(touch injected) `touch injected`; 100%j *'
printf '%s\n' '--matmul 2x3:3x4 5x6:6x7 8x1:1x8' '--eltwise 7 8x9 3x3x3 64' >"$odd.txt"
campaign=(check "$odd.txt" --backend eigen)
submit 3 "$odd" --hold -- "${campaign[@]}"
scancel "${array}_1"
scontrol release "$array,$merge"
await "$merge"
has "$odd/merged/result.json" 'shard 1/3 is missing'
has "$odd/merge.log" 'shard 1/3 is missing'
submit 3 "$odd" -- "${campaign[@]}"
await "$merge"
"$TENSORCHECK" "${campaign[@]}" --resume --out whole >whole.log
has whole.log '7 passed'
diff <(outcome_in whole) <(outcome_in "$odd/merged") || fail "the shards differ from the whole run"
(($(grep -c '^      "cpu": ' "$odd/merged/result.json") == 3)) || fail "a shard has lost its processor"
[[ ! -e injected ]] || fail "an argument was run as a command"

echo "A requeued shard goes on where it was."
submit 1 requeued -- "${idling[@]}" --cases 12
eventually "there is a finding" has_finding requeued/shard-0/fuzz.checkpoint
touch before-requeuing
scontrol requeue "$array"
is_pending() { [[ $(squeue --noheader --jobs="$array" --format=%t) == PD ]]; }
eventually "the job waits again" is_pending
has requeued/shard-0.log 'the run was interrupted'
# The node refuses a start in the same second as the job was killed.
sleep 2
scontrol update JobId="$array" StartTime=now
await "$merge"
lacks requeued/merged/result.json interrupted
[[ -z $(find requeued/shard-0 -name '*-*.json' -newer before-requeuing) ]] || fail "the finding was made again"
"$TENSORCHECK" "${idling[@]}" --cases 12 --out unbroken >unbroken.log || true
counts_in() { outcome_in "$1" | grep -E '"(passed|failed|unsupported|undetermined|count)"'; }
diff <(counts_in unbroken) <(counts_in requeued/merged) || fail "the requeued run differs"

echo "The signal before the time limit leaves a report."
await "$limited"
has limited/shard-0/result.json 'the run was interrupted'
has limited/merged/result.json '"verdict": "hang"'
lacks limited/shard-0.log 'DUE TO TIME LIMIT'
