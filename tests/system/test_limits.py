"""Input past each limit of docs/config.md is refused, in little memory and CPU time."""

import gzip
import resource
import struct

import pytest

MIB = 1 << 20


def bomb(start, filler, mebibytes):
    return gzip.compress(start) + gzip.compress(filler * (MIB // len(filler))) * mebibytes


FILES = {
    "line.csv.gz": (lambda: bomb(b"text,label\n", b"a", 8000), "over 16 MiB"),
    "line.jsonl.gz": (lambda: bomb(b'{"text": "', b"a", 8000), "over 16 MiB"),
    "array.json.gz": (lambda: bomb(b"[", b" ", 8000), "over 1024 MiB"),
    "deep.jsonl": (lambda: b'{"text":' + b"[" * MIB + b"]" * MIB + b"}", "over 64 levels"),
    "wide.csv": (lambda: b"text,label" + b",x" * (4 * MIB) + b"\n", "over 16,384 columns"),
    "labels.csv": (
        lambda: b"text,label\n" + b"".join(b"a,%d\n" % n for n in range(5000)),
        "over 1,000 different labels",
    ),
    "sentence.conll.gz": (lambda: bomb(b"", b"a" * 125 + b" O\n", 8000), "over 16 MiB"),
    "images-idx3": (lambda: struct.pack(">4I", 0x803, 1, 60_000, 60_000), "from 1 to 256"),
}
TASKS = {"sentence.conll.gz": ["task=tagging"], "images-idx3": ["task=image"]}


def refusal(study, job, *settings, gibibytes=2):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (gibibytes << 30,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    return study.run(job, *settings, expect=2, preexec_fn=cap).stderr


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit(study, name):
    make, message = FILES[name]
    (study.folder / name).write_bytes(make())
    (study.folder / "labels-idx1").write_bytes(struct.pack(">2IB", 0x801, 1, 0))
    study.config.write_text(f'domains.a = "{name}"')
    room = 4 if name == "array.json.gz" else 2
    assert message in refusal(study, "check", *TASKS.get(name, []), gibibytes=room)


@pytest.mark.parametrize(
    ("job", "settings", "message"),
    [
        ("search", ["search.budget=4000000000", "search.increment=1"], "the limit is 500,000"),
        ("grid", [f"grid.budgets={list(range(1, 1001))}", f"seeds={list(range(999))}"], "500,000"),
        ("grid", [f"train.epochs={list(range(1, 1002))}"], "over 1,000 settings"),
        ("grid", ["grid.distance_rows=10001"], "the limit is 10,000"),
        ("search", ["search.trials=1001"], "the limit is 1,000"),
        ("order", ["order.target=a", "order.steps=1000001"], "the limit is 1,000,000"),
        ("order", ["order.target=a", "order.chains=1000"], "the limit is 20,000,000"),
    ],
)
def test_a_config_past_a_limit(study, job, settings, message):
    assert message in refusal(study, job, *settings)
