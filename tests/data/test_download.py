import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pooch
import pytest

from hfsweep.data.catalogue.download import Download
from hfsweep.errors import InputError

CONTENT = b"age,died\n50,1\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Its address on loopback, and the paths that were asked of it."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(404 if self.path == "/gone" else 200)
            self.end_headers()
            self.wfile.write(CONTENT if self.path == "/good" else b"altered")

        def log_message(self, *_):
            pass

    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HFSWEEP_DATA", str(tmp_path / "given"))
    (tmp_path / "given").mkdir()
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{http.server_port}", asked
        http.shutdown()


def test_downloads_once_and_never_writes_to_the_given_folder(server, tmp_path):
    address, asked = server
    for _ in range(2):
        assert Download(f"{address}/good", SHA256).fetch("a.csv").read_bytes() == CONTENT
    assert asked == ["/good"]
    assert not list((tmp_path / "given").iterdir())


@pytest.mark.parametrize(("path", "cause"), [("gone", "HTTPError"), ("altered", "hash")])
def test_failure_says_which_file_to_put_where(server, tmp_path, path, cause):
    with pytest.raises(InputError, match=cause) as error:
        Download(f"{server[0]}/{path}", SHA256).fetch("a.csv")
    assert str(tmp_path / "given" / "a.csv") in str(error.value)
    assert not (tmp_path / "cache" / "a.csv").exists()


def test_a_given_file_is_checked_too(server, tmp_path):
    address, asked = server
    file, download = tmp_path / "given" / "a.csv", Download(f"{address}/good", SHA256)
    file.write_bytes(CONTENT)
    assert download.fetch("a.csv") == file
    file.write_bytes(CONTENT + b"60,0\n")
    with pytest.raises(InputError, match="not the expected file"):
        download.fetch("a.csv")
    assert not asked
