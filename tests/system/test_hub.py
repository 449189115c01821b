"""Downloads, against a hub of our own on loopback."""

import hashlib
import http.server
import json
import os
import threading
import time

import huggingface_hub
import pytest

from support.small_bert import write_bert

COMMIT = "c0ffee" + "0" * 34
TOKEN = "hf_not_a_real_token"


class Handler(http.server.BaseHTTPRequestHandler):
    """Like the hub, serves small files itself and redirects to storage for the weights."""

    def do_GET(self):
        server = self.server
        server.tokens_seen.append(self.headers["Authorization"])
        file = server.folder / self.path.split("/")[-1]
        if answers := server.errors.get(file.name):
            server.error_times.append(time.monotonic())
            return self.answer(*answers.pop(0))
        if server.fault == "refused":
            return self.answer(401)
        if self.path.startswith("/api/") and server.lists_files:
            files = [{"rfilename": file.name} for file in server.folder.iterdir()]
            return self.answer(200, {}, json.dumps({"sha": COMMIT, "siblings": files}).encode())
        if not file.exists():
            reason = {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": COMMIT}
            return self.answer(404, reason if server.gives_reasons else {})
        body = file.read_bytes()
        headers = {"Content-Length": len(body)}
        if file.suffix != ".safetensors":
            git_hash = hashlib.sha1(b"blob %d\0" % len(body) + body).hexdigest()
            headers |= {"X-Repo-Commit": COMMIT, "ETag": f'"{git_hash}"'} | server.lies
        elif server.storage:
            headers = {
                "X-Repo-Commit": COMMIT,
                "X-Linked-Etag": f'"{hashlib.sha256(body).hexdigest()}"',
                "Location": f"{server.storage.url}/{file.name}",
                "Content-Length": 0,
            }
            body = b""
        else:
            body = {"cut": body[:-9], "corrupt": body[:-1] + b"?"}.get(server.fault, body)
        self.answer(302 if "Location" in headers else 200, headers, body)

    def answer(self, status, headers=(), body=b""):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


class Server(http.server.ThreadingHTTPServer):
    def __init__(self, folder, storage=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.storage = folder, storage
        self.fault, self.lies = None, {}
        self.gives_reasons = self.lists_files = True
        self.errors, self.error_times = {}, []
        self.tokens_seen = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


@pytest.fixture
def hub(tmp_path):
    write_bert(tmp_path / "served")
    with Server(tmp_path / "served") as storage, Server(tmp_path / "served", storage) as server:
        yield server
        server.shutdown()
        storage.shutdown()


def search(study, hub, variables=None, job="search", **options):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
    environment |= {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(study.folder / "cache")}
    environment |= {"HF_TOKEN": TOKEN} | (variables or {})
    return study.run(job, "model.name=test/small", env=environment, **options)


def test_a_download_fills_the_standard_cache_once(study, hub):
    search(study, hub, ranks=2)
    cached = huggingface_hub.scan_cache_dir(study.folder / "cache")
    ((revision,),) = [repo.revisions for repo in cached.repos]
    assert (revision.commit_hash, revision.refs, cached.warnings) == (COMMIT, {"main"}, [])
    assert {file.file_name: file.blob_path.read_bytes() for file in revision.files} == {
        file.name: file.read_bytes() for file in hub.folder.iterdir()
    }
    assert len(hub.tokens_seen) == 7  # A HEAD and a GET a file; a HEAD for tokenizer_config.json.
    search(study, hub)
    assert len(hub.tokens_seen) == 7


def test_the_token_goes_to_the_hub_alone(study, hub):
    done = search(study, hub)
    assert set(hub.tokens_seen) == {f"Bearer {TOKEN}"}
    assert set(hub.storage.tokens_seen) == {None}
    written = b"".join(file.read_bytes() for file in study.out.rglob("*") if file.is_file())
    assert TOKEN.encode() not in written + (done.stdout + done.stderr).encode()


@pytest.mark.parametrize(
    ("fault", "message"),
    [("cut", "cannot download"), ("corrupt", "match its checksum"), ("refused", "answered 401")],
)
def test_a_bad_download_leaves_nothing_that_looks_whole(study, hub, fault, message):
    hub.storage.fault = fault
    assert message in search(study, hub, expect=2).stderr
    assert len(list(study.folder.glob("cache/*/blobs/*"))) == 2
    hub.storage.fault = None
    search(study, hub)


@pytest.mark.parametrize("header", ["X-Repo-Commit", "ETag"])
def test_the_hubs_names_cannot_leave_the_cache(study, hub, header):
    hub.lies = {header: "../../../escaped"}
    assert "names no commit or checksum" in search(study, hub, expect=2).stderr
    assert not list(study.folder.rglob("escaped*"))


@pytest.mark.parametrize("path", ["../../../../escaped", "/escaped", "a/../../../../../escaped"])
def test_a_models_names_cannot_leave_the_cache(study, hub, path):
    modules = [{"type": "sentence_transformers.models.Pooling", "path": path}]
    (hub.folder / "modules.json").write_text(json.dumps(modules))
    study.config.write_text(study.config.read_text().replace("builtin:hashed", "test/small"))
    assert "names the unusable file" in search(study, hub, job="grid", expect=2).stderr
    assert not list(study.folder.rglob("escaped*"))


def test_offline_mode_asks_nothing(study, hub):
    assert "HF_HUB_OFFLINE" in search(study, hub, {"HF_HUB_OFFLINE": "1"}, expect=2).stderr
    assert hub.tokens_seen == []


def test_a_stray_404_is_not_taken_for_a_missing_file(study, hub):
    (hub.folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    hub.errors["tokenizer_config.json"] = [(404, {})] * 2
    for hub.lists_files in (True, False):
        assert "answered 404" in search(study, hub, job="check", expect=2).stderr
    assert not list(study.folder.glob("cache/*/.no_exist/*/tokenizer_config.json"))
    search(study, hub, job="check")
    assert list(study.folder.glob("cache/*/snapshots/*/tokenizer_config.json"))


@pytest.mark.parametrize("gives_reasons", [True, False])
def test_a_missing_file_is_known_offline_but_only_the_hubs_word_is_shared(
    study, hub, gives_reasons
):
    hub.gives_reasons = gives_reasons
    search(study, hub, job="check")
    search(study, hub, {"HF_HUB_OFFLINE": "1"}, job="check")
    cached = huggingface_hub.try_to_load_from_cache(
        "test/small", "tokenizer_config.json", study.folder / "cache"
    )
    assert cached is (huggingface_hub._CACHED_NO_EXIST if gives_reasons else None)
    assert huggingface_hub.scan_cache_dir(study.folder / "cache").warnings == []


def test_a_busy_hub_is_asked_again_when_it_says(study, hub):
    at_once = {"Retry-After": 0}
    hub.errors["config.json"] = [(500, {}), (429, {"Retry-After": 1}), (408, at_once)]
    hub.storage.errors["model.safetensors"] = [(502, at_once), (503, at_once)]
    search(study, hub)
    first, second, third = hub.error_times
    assert min(second - first, third - second) >= 1
    assert len(hub.storage.error_times) == 2


@pytest.mark.parametrize(("wait", "tries", "advice"), [(0, 6, "later"), (3600, 1, "in 1h00m")])
def test_a_hub_that_stays_busy_is_given_up(study, hub, wait, tries, advice):
    hub.errors["config.json"] = [(503, {"Retry-After": wait})] * 6
    assert f"answered 503. Try again {advice}" in search(study, hub, job="check", expect=2).stderr
    assert len(hub.error_times) == tries
