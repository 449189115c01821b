import csv
import json
import random
import statistics

import h5py
import pyarrow as pa
import pytest
import transformers
from pyarrow import parquet
from sklearn.metrics import f1_score

from support import orders
from support.labelling import write_csv
from support.models import MINILM, ROBERTA, require_hub
from support.orders import as_conll, generate_sentences
from support.public_data import data_path
from support.study import domsweep, read_csv

SENTENCES = generate_sentences("a")
NAMES = ["O", "B-PER", "I-PER", "B-LOC"]


def columns(sentences):
    return {
        "tokens": [[word for word, _ in each] for each in sentences],
        "ner_tags": [[tag for _, tag in each] for each in sentences],
    }


@pytest.fixture
def tagged(study):
    for name in "abc":
        (study.folder / f"{name}.txt").write_text(as_conll(generate_sentences(name)))
    text = study.config.read_text().replace(".csv", ".txt").replace("epochs = 4", "epochs = 8")
    study.config.write_text('task = "tagging"\n' + text)
    return study


def digest_of_a(study, *settings):
    study.run("grid", "grid.methods=none", "train.epochs=1", *settings)
    with h5py.File(study.out / "results.h5") as results:
        return results["grid/inputs/digest"][1]


def retag(sentences, change):
    return [
        [
            (word, change(tag, n + 1 < len(each) and each[n + 1][1].startswith("I-")))
            for n, (word, tag) in enumerate(each)
        ]
        for each in sentences
    ]


def bioes(tag, goes_on):
    return tag if tag == "O" or goes_on else {"B": "S", "I": "E"}[tag[0]] + tag[1:]


def write_parquet(file):
    table = columns(SENTENCES)
    table["ner_tags"] = [list(map(NAMES.index, tags)) for tags in table["ner_tags"]]
    features = {"ner_tags": {"feature": {"names": NAMES, "_type": "ClassLabel"}}}
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(pa.table(table, metadata=about), file)


def test_files_as_people_save_them_read_alike(tagged):
    lists = columns(SENTENCES)
    rows = list(zip(*lists.values(), strict=True))
    files = {
        "first.bio": as_conll(SENTENCES, "{1}\t{0}\n"),
        "2003.train": "-DOCSTART- -X- -X- O\n\n" + as_conll(SENTENCES, "{0} NN B-NP {1}\n"),
        "windows.tsv": "\ufeff" + as_conll(SENTENCES, "{0} \t{1}\t\n").replace("\n", "\r\n"),
        "comments.conll": "# id = 1\n" + as_conll(SENTENCES).replace("\n\n", "\n \n\n# a b\n"),
        "iob1.txt": as_conll(retag(SENTENCES, lambda tag, _: tag.replace("B-", "I-"))),
        "bioes.txt": as_conll(retag(SENTENCES, bioes)),
        "plod.txt": as_conll(SENTENCES).replace("\tO\n", "\tB-O\n"),
        "lists.jsonl": "\n".join(json.dumps({"tokens": w, "tags": t}) for w, t in rows),
        "table.csv": "text,label\n" + "".join(f"{'  '.join(w)},{' '.join(t)}\n" for w, t in rows),
    }
    for name, text in files.items():
        (tagged.folder / name).write_text(text, newline="")
    write_parquet(tagged.folder / "export.parquet")

    clean = digest_of_a(tagged)
    for name in [*files, "export.parquet"]:
        assert digest_of_a(tagged, f"domains.a={name}") == clean, name


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("word\ttag", 'a.txt:1: the tag "tag" is neither O nor like B-PER'),
        ("Ann\tB-Per", 'the type "Per" is written "PER" elsewhere'),
        ("Ann", 'a.txt:1: found 1 column in "Ann", expected 2'),
    ],
)
def test_a_slip_is_named(tagged, line, message):
    (tagged.folder / "a.txt").write_text(f"{line}\n{as_conll(SENTENCES)}")
    assert message in tagged.run("check", expect=2).stderr


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([(-1, 3)], 'found "-1", expected a whole number'),
        ([(0, "3")], "expected a whole number"),
        ([(8, 11)], "the span from 8 to 11 holds no word"),
        ([(2, 1)], "the span from 2 to 1 holds no word"),
        ([(0, 3), (2, 7)], "two spans share a word"),
    ],
)
def test_a_span_that_fits_no_words_is_named(tagged, spans, message):
    label = [{"start": start, "end": end, "labels": ["PER"]} for start, end in spans]
    (tagged.folder / "a.jsonl").write_text(json.dumps({"text": "Ann ran", "label": label}))
    refusal = tagged.run("check", "domains.a=a.jsonl", expect=2).stderr
    assert "a.jsonl:1: " in refusal
    assert message in refusal


def test_the_public_files_have_their_known_counts(tagged):
    settings = [
        f"domains.a={data_path('formats/hf_tokens_ner_tags.parquet')}",
        f"domains.b={data_path('formats/wikigold.conll.txt')}",
        f"domains.c={data_path('ner/crossner')}/ai_*",
        "domains.c.label_map={B-misc='B-MISC', I-misc='I-MISC'}",
    ]
    shown = tagged.run("check", *settings).stdout
    for part in ("a: 126 rows", "b: 144 rows", "c: 881 rows", "B-AC:263", "O:4261"):
        assert part in shown


def test_grid_and_search_learn_the_tags_in_windows_too(tagged):
    methods = ["bald-desc", "badge", "dal-t-task", "idmr:min-confidence", "knn", "rca"]
    tagged.run("grid", f"grid.methods={methods}")
    assert len(tagged.rows("grid")) == 1 + len(methods)
    assert min(float(row["test_span_f1"]) for row in tagged.rows("grid")) > 80

    assert "in several windows" in tagged.run("search", "model.max_length=7").stderr
    assert min(float(row["test_accuracy"]) for row in tagged.rows("search")) > 90


def test_an_order_with_the_lstm_tagger(tagged):
    orders.configure(tagged, 'task = "tagging"\ndomains.a = "a.txt"\n')
    tagged.run("order", "order.steps=1", "order.greedy_steps=1")
    rows = {row["method"]: row for row in tagged.rows("order")}
    assert set(rows) == {"min-confidence", "norm-min-confidence", "longest", "optimal", "random"}
    assert float(rows["longest"]["quality_test_weighted_f1"]) > 70
    assert {row["kind"] for row in orders.analysis(tagged, "label_shares")} == {"LOC", "PER"}


def as_spans(sentence):
    spans, start = [], 0
    for word, tag in sentence:
        if tag.startswith("B-"):
            spans.append({"start": start, "labels": [tag[2:]]})
        if tag != "O":
            spans[-1]["end"] = start + len(word)
        start += len(word) + 1
    return spans


@pytest.mark.parametrize("model", [MINILM, ROBERTA])
def test_the_round_trip_ends_in_a_model_that_transformers_loads(tagged, model):
    require_hub(model)
    gold = {" ".join(word for word, _ in each): each for each in generate_sentences("b")}
    (tagged.folder / "plain.txt").write_text("\n".join(gold))
    (tagged.folder / "mine.txt").write_text(as_conll(SENTENCES[:20]))
    options = ["--task", "tagging", "--target", "mine.txt", "--source", "plain.txt", "--budget", 6]
    options += ["--model", model, "--embedding", "builtin:hashed", "--out", tagged.out]
    options += [
        "--set",
        "train.epochs=2",
        "--set",
        "metric=weighted_f1",
        "--set=select.holdout=0.2",
    ]
    domsweep("select", *options, cwd=tagged.folder)
    assert '<Label value="PER"/>' in (tagged.out / "label-studio.xml").read_text()

    tasks = json.loads((tagged.out / "label-studio.json").read_text())
    for task in tasks[:3]:
        spans = as_spans(gold[task["data"]["text"]])
        task["annotations"] = [{"result": [{"type": "labels", "value": s} for s in spans]}]
    (tagged.folder / "export.json").write_text(json.dumps(tasks[:3]))
    rows = tagged.rows("selection")
    with (tagged.out / "selection.csv").open("w") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        # Had the first three other tags here than in the export, that would be an error.
        writer.writerows(r | {"label": " ".join(t for _, t in gold[r["text"]])} for r in rows)
    said = domsweep("train", *options, "--labelled", "export.json", cwd=tagged.folder).stdout
    assert "and 6 labelled since" in said

    saved = transformers.AutoModelForTokenClassification.from_pretrained(tagged.out / "model")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tagged.out / "model")
    truth, found = [], []
    for row in tagged.rows("predictions"):
        inputs = tokenizer(row["text"], return_tensors="pt")
        tags = saved(**inputs).logits[0].argmax(1).tolist()
        starts = [0] + [n + 1 for n, letter in enumerate(row["text"]) if letter == " "]
        own = [saved.config.id2label[tags[inputs.char_to_token(start)]] for start in starts]
        assert own == row["prediction"].split()
        truth, found = truth + row["label"].split(), found + own
    assert f"{100 * f1_score(truth, found, average='weighted'):.1f}%" in said


def test_tagging_starts_from_nothing_with_random_rows(tmp_path):
    gold = {" ".join(w for w, _ in each): " ".join(t for _, t in each) for each in SENTENCES}
    (tmp_path / "pool.txt").write_text("\n".join(gold))
    options = ["--task=tagging", "--source=pool.txt", "--budget=20", "--model=builtin:tiny"]
    assert "random was used" in domsweep("select", *options, cwd=tmp_path).stdout
    selection = tmp_path / "out" / "pool" / "selection.csv"
    write_csv(selection, [row | {"label": gold[row["text"]]} for row in read_csv(selection)])
    assert "margin chose 20" in domsweep("select", *options, cwd=tmp_path).stdout
    assert all(len(r["suggestion"].split()) == len(r["text"].split()) for r in read_csv(selection))


def test_entities_are_suggested_and_a_tagger_is_calibrated_and_wastes_no_label(tmp_path):
    draw = random.Random(0)

    def noisy(name, count):
        """A fifth of the words are tagged at random, so no tagger can be sure."""
        return [
            [
                (word, draw.choice(["O", "B-LOC"]) if draw.random() < 0.2 else tag)
                for word, tag in each
            ]
            for each in generate_sentences(name, count)
        ]

    (tmp_path / "mine.txt").write_text(as_conll(noisy("a", 300)))
    pool = noisy("b", 300)
    (tmp_path / "pool.txt").write_text("\n".join("é " + " ".join(w for w, _ in s) for s in pool))
    options = ["--task=tagging", "--target=mine.txt", "--source=pool.txt", "--budget=20"]
    options += ["--model=builtin:tiny", "--embedding=builtin:hashed", "--set=train.epochs=30"]
    domsweep("select", *options, cwd=tmp_path)
    out = tmp_path / "out" / "mine"
    tasks = json.loads((out / "label-studio.json").read_text())
    for task in tasks:
        for span in (result["value"] for result in task["predictions"][0]["result"]):
            assert task["data"]["text"][span["start"] : span["end"]] == span["text"]
    assert sum(len(task["predictions"][0]["result"]) for task in tasks) > 10

    assert (
        "trained on 300 rows of mine and 0 labelled"
        in domsweep("train", *options, cwd=tmp_path).stdout
    )
    (tmp_path / "new.txt").write_text("\n".join(" ".join(w for w, _ in each) for each in pool))
    domsweep("predict", out / "model", "new.txt", "--output=tags.csv", cwd=tmp_path)
    rows = read_csv(tmp_path / "tags.csv")
    right = [
        found == tag
        for row, each in zip(rows, pool, strict=True)
        for found, (_, tag) in zip(row["prediction"].split(), each, strict=True)
    ]
    confidence = statistics.mean(float(row["confidence"]) for row in rows)
    assert confidence == pytest.approx(statistics.mean(right), abs=0.05)
