#!/usr/bin/env bash
# Recomputes a sweep and compares it with its baseline. Exits with 1 if anything changed or a cell failed.
#   cluster/nightly.sh [OPTION OF hfsweep compare ...]
#   cluster/nightly.sh --update     makes the new run the baseline
set -euo pipefail
sweep=${SWEEP:-nightly}
baseline=${BASELINE:-$(dirname "$0")/../reports/baseline}
out=${OUT:-runs/nightly}

# Either may be a folder or a bucket. The manifest goes last, so half a copy does not pass for a baseline.
copy_tables() {
  python3 - "$@" <<'PYTHON'
import sys

from hfsweep.errors import InputError
from hfsweep.store.folder import Folder

try:
    run, baseline = map(Folder, sys.argv[1:])
    if any(".plan." in name for name in baseline.listing("parts")):
        raise InputError(f"it is a whole run. Renew it with `hfsweep run --fresh --out {baseline.location}`")
    tables = [name for name in run.listing() if name.endswith(".parquet")]
    baseline.make("")
    baseline.delete(["manifest.json"])
    for name in [*tables, "manifest.json"]:
        with baseline.fs.open_output_stream(baseline.path(name)) as stream:
            stream.write(run.read(name))
except (InputError, OSError) as error:
    sys.exit(f"Error: cannot update the baseline: {error}")
print(f"Updated the baseline in {baseline.location}")
PYTHON
}

status=0
hfsweep run "$sweep" --out "$out" --fresh --no-report || status=$?
# With failed cells the comparison says which are new. After any other error there is nothing to compare.
((status <= 1)) || exit "$status"

if [[ ${1:-} != --update ]]; then
  hfsweep compare "$baseline" "$out" "$@"
elif ((status == 0)); then
  copy_tables "$out" "$baseline" || exit 2
else
  echo "The baseline was not updated, since the run had failures." >&2
fi
exit "$status"
