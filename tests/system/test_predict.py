"""`predict`, beside transformers."""

import json

import pytest
import torch
import transformers

from support.labelling import write_csv
from support.small_bert import write_bert
from support.study import domsweep, generate_rows, read_csv

TEXTS = [text for text, _ in generate_rows("a", 1100)]


def save_model(folder, head, **changes):
    write_bert(folder)
    config = transformers.AutoConfig.from_pretrained(folder, initializer_range=0.5, **changes)
    torch.manual_seed(0)
    model = getattr(transformers, f"AutoModelFor{head}").from_config(config).eval()
    model.save_pretrained(folder)
    return model, transformers.AutoTokenizer.from_pretrained(folder)


@pytest.fixture
def classifier(tmp_path):
    return save_model(tmp_path / "model", "SequenceClassification", id2label=dict(enumerate("XYZ")))


def predict(folder, name, *options, output="out.csv", **expectations):
    return domsweep(
        "predict", "model", name, "--output", output, *options, cwd=folder, **expectations
    )


def test_rows_keep_their_columns_and_order_on_any_ranks(tmp_path, classifier):
    rows = [{"id": f"00{n}", "body": text, "label": "old"} for n, text in enumerate(TEXTS)]
    rows[3]["body"] = ""
    write_csv(tmp_path / "in.csv", rows)
    assert "1,100 rows in out.csv; 1 with no text" in predict(tmp_path, "in.csv").stdout
    found = read_csv(tmp_path / "out.csv")
    assert list(found[0]) == ["id", "body", "label", "prediction", "confidence"]
    assert [{key: row[key] for key in rows[0]} for row in found] == rows
    assert found.pop(3)["prediction"] == ""

    model, tokenizer = classifier
    inputs = tokenizer([row["body"] for row in found], padding=True, return_tensors="pt")
    confidences, classes = model(**inputs).logits.softmax(1).max(1)
    assert [row["prediction"] for row in found] == ["XYZ"[n] for n in classes]
    assert [float(row["confidence"]) for row in found] == pytest.approx(
        confidences.tolist(), abs=1e-4
    )
    predict(tmp_path, "in.csv", "--ranks=2", output="two.csv")
    assert (tmp_path / "two.csv").read_bytes() == (tmp_path / "out.csv").read_bytes()


def test_tags_from_lines_to_json(tmp_path):
    tags = ["O", "B-X", "I-X"]
    model, tokenizer = save_model(
        tmp_path / "model", "TokenClassification", id2label=dict(enumerate(tags))
    )
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in TEXTS[:20]))
    predict(tmp_path, "in.jsonl", output="out.jsonl")
    found = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [row["text"] for row in found] == TEXTS[:20]
    for row in found:
        inputs = tokenizer(row["text"].split(), is_split_into_words=True, return_tensors="pt")
        best = model(**inputs).logits[0].argmax(1)
        firsts = (inputs.word_to_tokens(word).start for word in range(3))
        assert row["prediction"] == " ".join(tags[best[first]] for first in firsts)


def test_answers(tmp_path):
    model, tokenizer = save_model(tmp_path / "model", "QuestionAnswering")
    write_csv(tmp_path / "in.csv", [{"question": "who", "context": text} for text in TEXTS[:20]])
    predict(tmp_path, "in.csv")
    found = read_csv(tmp_path / "out.csv")
    assert list(found[0]) == ["question", "context", "prediction", "confidence"]
    for row in found:
        inputs = tokenizer(
            row["question"], row["context"], return_tensors="pt", return_token_type_ids=True
        )
        passage = [i for i, part in enumerate(inputs.sequence_ids()) if part == 1]
        starts, ends = (logits[0] for logits in model(**inputs).values())
        spans = ((starts[a] + ends[b], a, b) for a in passage for b in passage if a <= b)
        _, first, last = max(spans)
        letters = slice(inputs.token_to_chars(first).start, inputs.token_to_chars(last).end)
        assert row["prediction"] == row["context"][letters]


def test_mistakes_are_named_and_lose_nothing(tmp_path, classifier):
    write_csv(tmp_path / "in.csv", [{"words": text} for text in TEXTS[:3]])
    before = (tmp_path / "in.csv").read_bytes()
    assert "is the input" in predict(tmp_path, "in.csv", output="in.csv", expect=2).stderr
    assert (tmp_path / "in.csv").read_bytes() == before
    assert ".csv or .jsonl" in predict(tmp_path, "in.csv", output="out.xls", expect=2).stderr
    predict(tmp_path, "in.csv", "--text=words")
    write_bert(tmp_path / "model")
    assert "has no head" in predict(tmp_path, "in.csv", expect=2).stderr
    assert len(read_csv(tmp_path / "out.csv")) == 3
