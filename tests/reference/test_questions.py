import gzip
import json
import random
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch

import engine
from support.answers import Reader, examine, f1_and_exact_match, normalize, write_mrqa
from support.models import DISTILBERT_QA, MINILM, ROBERTA, assert_near, our_names, require_hub
from support.public_data import data_path


def read(file):
    return engine.read_questions(str(file))


def squad_questions(file):
    with gzip.open(file) if file.suffix == ".gz" else file.open() as text:
        articles = json.load(text)["data"]
    return [(p["context"], q) for a in articles for p in a["paragraphs"] for q in p["qas"]]


def mrqa_questions(file):
    with gzip.open(file) as lines:
        records = list(map(json.loads, lines))[1:]
    return [(record["context"], question) for record in records for question in record["qas"]]


@pytest.mark.parametrize(
    "name",
    ["formats/squad_v1.1.json", "formats/squad_v2.0.json", "qa/squadshifts_reddit_v1.0.json.gz"],
)
def test_squad_as_json_lines_and_parquet(tmp_path, name):
    questions = squad_questions(data_path(name))
    expected, flat = [], []
    for passage, question in questions:
        answers = {
            key: [each[key] for each in question["answers"]] for key in ("text", "answer_start")
        }
        expected.append((question["question"], passage, answers["text"], [*answers["text"], ""][0]))
        flat.append({"context": passage, "question": question["question"], "answers": answers})
    assert read(data_path(name)) == expected
    pq.write_table(pa.Table.from_pylist(flat), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == expected
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, flat)))
    assert read(tmp_path / "a.jsonl") == expected


@pytest.mark.parametrize("name", ["SQuAD", "NewsQA", "BioASQ"])
def test_mrqa_as_published_and_as_parquet(tmp_path, name):
    file = data_path(f"qa/{name}.jsonl.gz")
    rows, flat = read(file), []
    for row, (passage, question) in zip(rows, mrqa_questions(file), strict=True):
        detected = question["detected_answers"]
        assert row[:3] == (question["question"], passage, question["answers"])
        assert row[3] == "" or normalize(row[3]) == normalize(detected[0]["text"])
        spans = [
            dict(zip(("start", "end"), zip(*each["char_spans"], strict=True), strict=True))
            for each in detected
        ]
        columns = {"text": [each["text"] for each in detected], "char_spans": spans}
        flat.append(
            {"context": passage, "question": row[0], "answers": row[2], "detected_answers": columns}
        )
    assert np.mean([row[3] != "" for row in rows]) > 0.95
    pq.write_table(pa.Table.from_pylist(flat[:300]), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == rows[:300]


def test_the_metric_follows_the_official_rules():
    draw = random.Random(0)
    parts = [
        "a",
        "An",
        "the",
        "THE",
        "cat",
        "é",
        "İ",
        "–",
        "’",
        ".",
        "_",
        " ",
        " ",
        "\n",
        "\x1f",
        "²",
        "\u0301",
    ]
    for _ in range(5000):
        answer, *golds = ("".join(draw.choices(parts, k=draw.randrange(8))) for _ in range(3))
        assert engine.normalize_answer(answer) == normalize(answer)
        assert engine.score_answer(answer, golds) == pytest.approx(
            f1_and_exact_match(answer, golds)
        )


@pytest.mark.parametrize("name", [MINILM, ROBERTA])
def test_windows_and_their_labels(tmp_path, name):
    require_hub(name)
    sizes = [
        "model.max_length=160",
        "model.overlap=20",
        "model.question_length=64",
        "split.pool=300",
    ]
    ours = examine(tmp_path, data_path("qa/NewsQA.jsonl.gz"), name, *sizes, run_model=False)
    reader = Reader(name, 160, 20)
    windows = [(row, window) for row in ours["rows"] for window in reader.windows(*row[:2])]
    assert ours["ids"] == [window.ids for _, window in windows]
    typed = [
        max(0, len(ids) - at) for ids, at in zip(ours["ids"], ours["second_texts"], strict=True)
    ]
    assert typed == [sum(window.type_ids) for _, window in windows]

    labelled = 0
    for ((_, passage, _, answer), window), target in zip(windows, ours["targets"], strict=True):
        begin, end = (len(passage.encode()[:byte].decode()) for byte in answer)
        first, last = np.reshape(target, (-1, 2)).argmax(0)
        inside = [
            offset for offset, part in zip(window.offsets, window.sequence_ids, strict=True) if part
        ]
        if inside[0][0] <= begin and end <= inside[-1][1]:
            labelled += 1
            assert (
                passage[begin:end].strip()
                in passage[window.offsets[first][0] : window.offsets[last][1]]
            )
            assert window.offsets[first][1] > begin
            assert window.offsets[last][0] < end
        else:
            assert first == last == 0
    assert labelled >= 295


def test_marks_in_a_passage_can_be_read_as_separators(tmp_path):
    require_hub(MINILM)
    passage = "[DOC] [TLE] Öl prices [PAR] They rose[PAR]to 90 dollars [DOC]"
    write_mrqa(tmp_path / "marked.jsonl", [("How high?", passage, "90 dollars")])
    marks = "model.separators=['[TLE]', '[DOC]', '[PAR]']"
    ours = examine(tmp_path, tmp_path / "marked.jsonl", MINILM, marks, run_model=False)
    reader = Reader(MINILM)
    (window,) = reader.windows("How high?", re.sub(r"\[(TLE|DOC|PAR)]", "[SEP]", passage))
    assert ours["ids"] == [window.ids]
    first, last = np.reshape(ours["targets"][0], (-1, 2)).argmax(0)
    assert window.tokens[first : last + 1] == ["90", "dollars"]


@pytest.mark.parametrize("name", [MINILM, DISTILBERT_QA])
def test_span_gradients(tmp_path, name):
    require_hub(name)
    sizes = ["model.max_length=100", "model.dropout=0", "split.pool=2"]
    ours = examine(
        tmp_path, data_path("formats/mrqa_SQuAD.jsonl.gz"), name, *sizes, run_model=False
    )
    reader = Reader(name, 100, 25)
    parameters = our_names(reader.model)
    for key in ("qa_outputs.weight", "qa_outputs.bias"):
        parameters[key].data = torch.tensor(ours["specimen"].weights()[key])

    windows = [window for row in ours["rows"] for window in reader.windows(*row[:2])]
    for window, target in zip(windows, ours["targets"], strict=True):
        first, last = torch.tensor(target).view(-1, 2).argmax(0)[:, None]
        (
            reader.forward(window, start_positions=first, end_positions=last).loss / len(windows)
        ).backward()
    # Softmax cancels what all tokens share.
    cancelled = ("qa_outputs.bias", "layer.5.output.LayerNorm.bias")
    expected = {
        key: value.grad.numpy() for key, value in parameters.items() if not key.endswith(cancelled)
    }
    assert_near(ours["specimen"].loss_and_gradients(range(len(windows)))[1], expected, 1e-3)


def test_answers_and_uncertainty_on_real_questions(tmp_path):
    require_hub(DISTILBERT_QA)
    ours = examine(tmp_path, data_path("qa/NewsQA.jsonl.gz"), DISTILBERT_QA, "split.pool=6")
    reader = Reader(DISTILBERT_QA)
    answers, uncertainty = zip(
        *(reader.answer(*row[:2], skip_cuts=True) for row in ours["rows"]), strict=True
    )
    assert ours["answers"] == list(answers)
    np.testing.assert_allclose(np.array(ours["uncertainty"])[:, :3], uncertainty, atol=1e-3)


def test_answers_at_window_edges_after_other_scripts_and_beyond_token_512(tmp_path):
    require_hub(DISTILBERT_QA)
    fact = "The lighthouse was built by Marguerite Okonkwo."
    passages = [
        "👍 東京 naïve " * 3 + fact,
        "It rained. " * 250 + fact,
        "Marguerite Okonkwo built the lighthouse.",
    ]
    passages += ["rain " * words + ". " + fact + " It rained." * 9 for words in range(38, 52)]
    write_mrqa(
        tmp_path / "a.jsonl",
        [("Who built the lighthouse?", p, "Marguerite Okonkwo") for p in passages],
    )
    ours = examine(tmp_path, tmp_path / "a.jsonl", DISTILBERT_QA, "model.max_length=64")
    assert ours["answers"] == ["Marguerite Okonkwo"] * len(passages)
    assert ours["scores"] == [100, 100]
