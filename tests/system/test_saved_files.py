"""Files as people save them give the clean file's result, or a message that names the cause."""

import json

import pytest

from support.study import CONFIG, Study, generate_rows

ROWS = [(f'"{text}', 4 + label / 2) for text, label in generate_rows("b")]


def table(delimiter=",", header=("text", "label"), end="\n", cells=lambda n, t, s: (t, s)):
    def quoted(cell):
        special = isinstance(cell, str) and {'"', "\n", delimiter} & set(cell)
        return '"{}"'.format(cell.replace('"', '""')) if special else str(cell)

    rows = [header] * bool(header) + [cells(n, *row) for n, row in enumerate(ROWS)]
    return "".join(delimiter.join(map(quoted, row)) + end for row in rows)


RECORDS = [{"id": 10**17 + n, "text": text, "label": stars} for n, (text, stars) in enumerate(ROWS)]
LINES = [json.dumps(record) + "\n" for record in RECORDS]
SAVED = {
    "bom.csv": table().encode("utf-8-sig"),
    "excel.txt": table("\t", end="\r\n").encode("utf-16"),
    "big-endian.csv": ("\ufeff" + table()).encode("utf-16-be"),
    "german.csv": "sep=;\r\n"
    + table(";", end="\r\n", cells=lambda n, t, s: (t, str(s).replace(".", ","))),
    "titled.csv": "Reviews, May\n\n" + table(),
    "spaced.csv": table(header=(" TEXT", "Label\u00a0"), cells=lambda n, t, s: (t + " ", f" {s} ")),
    "blanks.csv": table(
        header=("text", "label", ""), end="\n,,\n\n", cells=lambda n, t, s: (t, s, "")
    ),
    "numbered.csv": table(header=("id", "text", "label"), cells=lambda *cells: cells),
    "unquoted.tsv": "".join(f"{text}\t{stars}\n" for text, stars in [("text", "label"), *ROWS]),
    "array.json": json.dumps(RECORDS, indent=1).encode("utf-8-sig"),
    "wide.jsonl": "\r\n".join(LINES).encode("utf-16"),
    "folder": {"1.jsonl": "".join(LINES[:50]), "old/2.json": "".join(LINES[50:]), "README": "Hi"},
    "part [1]/*.jsonl": {
        "a.jsonl": "".join(LINES[:9]),
        "b.jsonl": "".join(LINES[9:]),
        "~$a.jsonl": "x",
    },
}


def save(folder, name, contents):
    if isinstance(contents, dict):
        for member, text in contents.items():
            save(folder / name.removesuffix("/*.jsonl"), member, text)
    else:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("saved"))
    study.write("b", ROWS)
    for name in "ac":
        study.write(name, [(text, 4 + label / 2) for text, label in generate_rows(name)])
    study.run("search", "search.increment=30")
    study.run("select", "select={target='a', budget=100, method='random'}")
    return study


@pytest.mark.parametrize("name", SAVED)
def test_the_result_is_that_of_the_clean_file(clean, name):
    save(clean.folder, name, SAVED[name])
    assert clean.newly_run("search", "search.increment=30", f"domains.b='{name}'") == []
    select = "select={target='a', budget=100, method='random'}"
    assert clean.newly_run("select", select, f"domains.b='{name}'") == []


UNLABELLED = {
    "column.csv": table(header=("Text",), cells=lambda n, t, s: (t,)),
    "titled.csv": "Export of May\n" + table(";", ("no", "review"), cells=lambda n, t, s: (n, t)),
    "lines.txt": "\r\n".join(text for text, _ in ROWS),
    "any-labels.csv": table(cells=lambda n, t, s: (t, ["", "?", s][n % 3])),
}


@pytest.mark.parametrize("name", UNLABELLED)
def test_a_source_needs_no_labels(clean, name):
    save(clean.folder, name, UNLABELLED[name])
    select = "select={target='a', budget=100, method='random'}"
    assert clean.newly_run("select", select, f"domains.b='{name}'") == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_config_may_be_saved_by_notepad(clean, encoding):
    clean.config.write_text(CONFIG, encoding, newline="\r\n")
    assert clean.newly_run("search", "search.increment=30") == []


DOUBTFUL = {
    "stray.csv": (table() + "fine,n/a\n", 'stray.csv:122: the label "n/a" stands among numbers'),
    "ids.csv": (table(header=(), cells=lambda n, t, s: (n, t)), "those look like ids"),
    "comma.csv": (table() + "fine,4,5\n", "comma.csv:122: found 3 cells"),
    "latin.csv": ((table() + "café,4\n").encode("cp1252"), "latin.csv:122: not valid utf-8"),
    "two.csv": (table(header=("review", "comment")), "could be the text"),
    "notes": ({"a.txt": "x"}, "give a pattern such as"),
    "none-*.csv": ({}, "none-*.csv: no such file"),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_doubtful_file_gets_a_message_that_names_the_cause(clean, name):
    contents, message = DOUBTFUL[name]
    save(clean.folder, name, contents)
    assert message in clean.run("check", f"domains.b='{name}'", expect=2).stderr
