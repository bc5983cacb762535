#!/usr/bin/env bash
# Brings up a head and some one-core workers on this machine, runs a command, and takes them down.
# They listen on loopback only, with a new token. Run it with hfsweep's environment active:
#   cluster/local.sh hfsweep run quick
#   WORKERS=4 cluster/local.sh bash
set -euo pipefail

RAY_AUTH_TOKEN=$(python3 -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_ADDRESS=127.0.0.1:${PORT:-6379}
# A head that has somewhere to report to says there that its reports are off.
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=none
# Without it, Ray replaces 127.0.0.1 with the machine's routable address. With it, `ray start` adds no worker.
export RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0

exec python3 -P -c '
import os, signal, site, subprocess, sys, tempfile
from pathlib import Path
from ray.cluster_utils import Cluster

environment = dict(os.environ)
# Ray keeps sockets in it, so its path must be short.
with tempfile.TemporaryDirectory(prefix="ray.", dir=os.environ.get("RAY_TMPDIR", "/tmp")) as scratch:
    # Without this file in its home, a head asks three cloud metadata services.
    Path(scratch, "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.update(PYTHONUSERBASE=site.getuserbase(), HOME=scratch, RAY_TMPDIR=scratch)
    cluster = Cluster()
    try:
        cluster.add_node(num_cpus=0, gcs_server_port=int(os.environ.get("PORT", 6379)))
        for _ in range(int(os.environ.get("WORKERS", 2))):
            cluster.add_node(num_cpus=1, object_store_memory=400_000_000)
        command = subprocess.Popen(sys.argv[1:], env=environment)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The terminal sends it to the command as well.
        signal.signal(signal.SIGTERM, lambda *_: command.terminate())
        sys.exit(command.wait())
    finally:
        cluster.shutdown()
' "${@:-$SHELL}"
