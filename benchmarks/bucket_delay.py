"""A sweep on a disk, against the same sweep in a bucket that is 40 ms away.

    python benchmarks/bucket_delay.py [SWEEP]

Needs SeaweedFS's `weed` on PATH, and ports 8333 and 8334 on loopback. A relay in between delays each request.
"""

import os
import re
import select
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress

DELAY_SECONDS = 0.04
ACCOUNT = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test-secret",
    "AWS_DEFAULT_REGION": "us-east-1",
}
requests = Counter()


class Delaying(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", 8333)) as server, suppress(OSError):
            other = {self.request: server, server: self.request}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select(list(other), [], [])[0][0]).recv(1 << 20):
                if request := re.match(rb"(GET|HEAD|PUT|POST|DELETE) /\S*", data):
                    requests[request[1].decode()] += 1
                    time.sleep(DELAY_SECONDS)
                other[source].sendall(data)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 128


def timed(*arguments):
    start = time.monotonic()
    subprocess.run(
        [sys.executable, "-m", "hfsweep", *arguments], check=True, capture_output=True, timeout=900
    )
    return time.monotonic() - start


def make_bucket():
    from pyarrow import fs

    bucket = fs.FileSystem.from_uri("s3://sweeps?allow_bucket_creation=true")[0]
    for _ in range(120):
        with suppress(OSError):
            bucket.create_dir("sweeps")
            bucket.open_output_stream("sweeps/ready").close()
            return
        time.sleep(0.5)


def main(sweep):
    os.environ.update(ACCOUNT, AWS_ENDPOINT_URL="http://127.0.0.1:8333", AWS_EC2_METADATA_DISABLED="true")
    threading.Thread(target=Relay(("127.0.0.1", 8334), Delaying).serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        options = [
            "-ip=127.0.0.1",
            "-master.telemetry=false",
            "-master.volumeSizeLimitMB=16",
            "-volume.max=32",
        ]
        server = subprocess.Popen(
            ["weed", "server", "-s3", f"-dir={folder}", *options],
            stderr=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            cwd=folder,
        )
        try:
            make_bucket()
            os.environ["AWS_ENDPOINT_URL"] = "http://127.0.0.1:8334"
            for what in ("First run", "Nothing to compute"):
                requests.clear()
                disk, bucket = (
                    timed("run", sweep, "--out", out) for out in (f"{folder}/run", "s3://sweeps/run")
                )
                print(f"{what}: {disk:.1f} s on a disk, {bucket:.1f} s in the bucket, {dict(requests)}")
        finally:
            server.kill()
            server.wait()


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "quick")
