import hashlib
import io
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

import augment
from augment.io import cwru


@pytest.fixture
def server(monkeypatch, rng):
    """Serves two recordings, and cuts off as many downloads as its `failures` says."""
    files, table = {}, {}
    for number, label, samples in ((97, "normal", 8192), (105, "inner07", 2048)):
        variables = {f"X{number}_{end}_time": rng.normal(size=samples) for end in ("DE", "FE")}
        savemat(file := io.BytesIO(), variables | {f"X{number}RPM": 1797})
        files[f"/{number}.mat"] = file.getvalue()
        table[number] = (label, 0, hashlib.sha256(file.getvalue()).hexdigest())

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", len(files[self.path]))
            self.end_headers()
            self.wfile.write(files[self.path][: 100 if httpd.requests <= httpd.failures else None])

        def log_message(self, *_):
            pass

    monkeypatch.setattr(cwru, "FILES", table)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.requests, httpd.command = 0, f"fetch cwru --url http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


def test_cut_off_downloads_are_retried_and_the_manifest_has_the_true_rates(run, server):
    server.failures = 2
    assert run(server.command).exit_code == 0
    data = augment.load("cwru", window=1024)
    assert (data.rate, np.unique(data.y, return_counts=True)[1].tolist()) == (12_000, [2, 2])
    Path("cwru/manifest.csv").write_text("edited")
    assert run(server.command).exit_code == 0
    assert (server.requests, Path("cwru/manifest.csv").read_text()) == (4, "edited")


def test_a_download_that_keeps_failing_gets_one_line(run, server):
    server.failures = 99
    result = run(server.command)
    [line] = result.stderr.splitlines()
    assert (result.exit_code, "97.mat: could not be downloaded" in line) == (1, True)
    assert not list(Path("cwru").iterdir())
