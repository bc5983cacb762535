#!/usr/bin/env bash
# Recomputes a sweep and compares it with its baseline. Exits with 1 if anything changed or a cell failed.
#   cluster/nightly.sh [OPTION OF hfsweep compare ...]
#   cluster/nightly.sh --update     makes the new run the baseline
set -euo pipefail
sweep=${SWEEP:-nightly}
baseline=${BASELINE:-$(dirname "$0")/../reports/baseline}
out=${OUT:-runs/nightly}

status=0
hfsweep run "$sweep" --out "$out" --fresh --no-report || status=$?
# With failed cells the comparison says which are new. After any other error there is nothing to compare.
((status <= 1)) || exit "$status"

if [[ ${1:-} != --update ]]; then
  hfsweep compare "$baseline" "$out" "$@"
elif ((status == 0)); then
  mkdir -p "$baseline"
  cp "$out"/*.parquet "$out/manifest.json" "$baseline"
fi
exit "$status"
