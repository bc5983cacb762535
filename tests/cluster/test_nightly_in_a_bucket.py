"""The nightly job with its baseline in SeaweedFS."""

import os
import sys
from pathlib import Path

from processes import write_sweep
from support import COMMAND

from cluster import test_s3

pytestmark, host = test_s3.pytestmark, test_s3.host
SCRIPT = Path(__file__).parents[2] / "cluster/nightly.sh"
BASELINE, OUT = "s3://sweeps/baseline", "s3://sweeps/latest"


def test_the_baseline_is_updated_or_the_job_fails(host, tmp_path):
    sweep = write_sweep(work := tmp_path / "work", learners=1, seeds=1)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

    def update(baseline, status):
        env = {"PATH": path, "SWEEP": str(sweep), "OUT": OUT, "BASELINE": baseline}
        return host.run(SCRIPT, "--update", env=env, cwd=work, status=status)

    update(BASELINE, 0)
    assert not (work / "s3:").exists()
    assert "cannot update the baseline: it is a whole run" in update(OUT, 2)
    assert "Passed: 1 cell" in host.run(*COMMAND, "compare", BASELINE, OUT)
