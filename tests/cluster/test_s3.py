"""Every command on a run in a bucket, against SeaweedFS on a host that can reach nothing else."""

import shutil
import signal
import sys

import pandas as pd
import pytest
from processes import Host, assert_same_results, needs_hosts, run_command, write_orders, write_sweep
from support import COMMAND, run_inline

pytestmark = [
    needs_hosts,
    pytest.mark.skipif(not shutil.which("weed"), reason="needs SeaweedFS's `weed` on PATH"),
]
OUT = "s3://sweeps/ward"
ACCOUNT = {
    "AWS_ENDPOINT_URL": "http://127.0.0.1:8333",
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test-secret",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
MAKE_BUCKET = """
import time
from pyarrow import fs
bucket = fs.FileSystem.from_uri("s3://sweeps?allow_bucket_creation=true")[0]
while True:
    try:
        bucket.create_dir("sweeps")
        with bucket.open_output_stream("sweeps/ready") as stream:
            stream.write(b"yes")
        break
    except OSError:
        time.sleep(0.5)
"""
DOWNLOAD = "import sys; from pyarrow import fs; fs.copy_files(*sys.argv[1:])"


@pytest.fixture
def host(tmp_path):
    with Host() as host:
        host.env = ACCOUNT
        (disk := tmp_path / "server").mkdir()
        host.cover(disk)
        options = [
            "-ip=127.0.0.1",
            "-master.telemetry=false",
            "-master.volumeSizeLimitMB=16",
            "-volume.max=32",
        ]
        with host.start(
            "weed",
            "-logtostderr=false",
            "-stderrthreshold=FATAL",
            "-alsologtostderr=false",
            "server",
            "-s3",
            f"-dir={disk}",
            *options,
            env={"TMPDIR": str(disk)},
            cwd=disk,
        ):
            host.run(sys.executable, "-c", MAKE_BUCKET)
            yield host


def test_a_run_in_a_bucket_is_stopped_killed_continued_and_read(host, tmp_path):
    sweep, local = write_sweep(tmp_path / "work", seeds=6), tmp_path / "local"
    run_inline(sweep, local)
    command, done = run_command(sweep, OUT, "--cpus", 1), [0]

    for number, status in ((signal.SIGTERM, 130), (signal.SIGKILL, -signal.SIGKILL)):
        orders = tmp_path / number.name
        with host.start(*command, env=write_orders(orders, {"all": "dawdle"})) as driver:
            # A batch has eight, so one batch is finished and with the driver.
            fits = orders / "fits"
            driver.until(lambda fits=fits: fits.exists() and len(fits.read_text().split()) > 12, "some fits")
            write_orders(orders, {"all": "hold"})
            driver.until((orders / "held").exists, "the learner to wait")
            if number == signal.SIGKILL:
                assert "another hfsweep is writing" in host.run(*command, status=2)
                assert "missing" in host.run(*COMMAND, "status", OUT)
            driver.family()[1].send_signal(number)  # The first is the one that entered the host.
            assert driver.finish() == status
        done.append(int(host.run(*COMMAND, "status", OUT).split()[3]))
    assert 0 < done[1] < done[2] < 24

    assert f"24 cells, {done[2]} done in {OUT}" in host.run(*COMMAND, "plan", sweep, "--out", OUT)
    assert f"{24 - done[2]} to compute" in host.run(*command)
    assert f"Report: {OUT}/report.html" in host.run(*COMMAND, "report", OUT)
    assert "Passed: 24 cells" in host.run(*COMMAND, "compare", local, OUT)
    host.run(*COMMAND, "predict", OUT, sweep.with_name("ward.csv"), "--out", tmp_path / "scored.csv")
    assert len(pd.read_csv(tmp_path / "scored.csv")) == 80
    host.run(sys.executable, "-c", DOWNLOAD, OUT, tmp_path / "copy")
    assert_same_results(tmp_path / "copy", local)
    assert (tmp_path / "copy/report.html").stat().st_size

    assert "holds other files" in host.run(*run_command(sweep, "s3://sweeps"), status=2)
    refusal = host.run(*COMMAND, "status", OUT, env={"AWS_SECRET_ACCESS_KEY": "wrong"}, status=2)
    assert "ACCESS_DENIED" in refusal or "SIGNATURE" in refusal.upper()
