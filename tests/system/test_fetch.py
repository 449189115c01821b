"""Downloads of data, against a server of our own on loopback."""

import gzip
import hashlib
import http.server
import json
import random
import threading

import pytest

from support.study import domsweep


def reviews(seed):
    draw = random.Random(seed)
    rows = ({"reviewText": f"{n} {draw.getrandbits(200)}", "overall": n % 2} for n in range(4000))
    return gzip.compress("\n".join(map(json.dumps, rows)).encode(), mtime=0)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if server.fault == "refused":
            self.send_error(403)
            return
        if self.path != "/files/b.json.gz":
            self.send_response(302)
            self.send_header("Location", "/files/b.json.gz")
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            return
        etag = f'"{hashlib.sha1(server.body).hexdigest()}"'
        first = int(self.headers["Range"][6:-1]) if self.headers["If-Range"] == etag else 0
        server.starts.append(first)
        body = server.body[first:]
        self.send_response(206 if first else 200)
        self.send_header("ETag", etag)
        self.send_header("Content-Length", str(len(body)))
        if server.fault == "terms":
            self.send_header("Content-Type", "text/html")
        self.end_headers()
        faults = {"cut": body[:50_000], "corrupt": body[:-6] + bytes(6)}
        self.wfile.write(faults.get(server.fault, body))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.body, running.fault, running.starts = reviews(0), None, []
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def run(study, server, *settings, command="fetch", **options):
    url = f"http://127.0.0.1:{server.server_port}/b.json.gz?from=page"
    settings = ["domains.b.path=data/b.json.gz", f"domains.b.url={url}", *settings]
    return domsweep(command, study.config, *(f"--set={each}" for each in settings), **options)


def fetched(study):
    file = study.folder / "data" / "b.json.gz"
    return file.read_bytes() if file.exists() else None


def test_a_file_is_fetched_once(study, server):
    assert "`domsweep fetch` downloads it" in run(study, server, command="check", expect=2).stderr
    for _ in range(2):
        run(study, server, f"domains.b.sha256='{hashlib.sha256(server.body).hexdigest()}'")
    assert (fetched(study), server.starts) == (server.body, [0])


@pytest.mark.parametrize("changes", [False, True])
def test_a_cut_download_resumes_unless_the_file_has_changed(study, server, changes):
    server.fault = "cut"
    run(study, server, expect=2)
    assert fetched(study) is None
    server.fault, server.body = None, reviews(int(changes))
    run(study, server)
    assert (fetched(study), server.starts) == (server.body, [0, 0 if changes else 49_999])


@pytest.mark.parametrize(
    ("fault", "setting", "message"),
    [
        ("corrupt", "seeds=0", "is damaged"),
        (None, f"domains.b.sha256='{'0' * 64}'", "does not match its sha256"),
        ("refused", "seeds=0", "answered 403"),
        ("terms", "seeds=0", "download the file in a browser and put it at"),
        (None, "domains.b.terms=their page", "accept the terms at their page, download http"),
    ],
)
def test_a_bad_download_leaves_no_file_and_no_harm(study, server, fault, setting, message):
    server.fault = fault
    assert message in run(study, server, setting, expect=2).stderr
    assert fetched(study) is None
    server.fault = None
    run(study, server)
    assert fetched(study) == server.body


def test_a_sample_is_even_and_usable(study, server):
    settings = ["domains.b.path=b.jsonl", "domains.b.sample=400", "domains.b.label=overall"]
    assert "kept 400 of 4,000 rows" in run(study, server, *settings).stderr
    rows = map(json.loads, (study.folder / "b.jsonl").read_text().splitlines())
    numbers = {int(row["text"].split()[0]) for row in rows}
    assert len(numbers) == 400
    assert 160 < sum(number < 2000 for number in numbers) < 240
    assert "b: 400 rows read" in run(study, server, *settings, command="check").stdout
