"""The saved model, in transformers."""

import json

import pytest
import torch
import transformers

from support import answers
from support.labelling import Project, label_studio_task, write_csv, write_jsonl
from support.models import DISTILBERT_QA, MINILM, MODERNBERT, MPNET, ROBERTA, XLM_R, require_hub
from support.study import domsweep, read_csv

FAMILIES = {"bert": MINILM, "roberta": ROBERTA, "distilbert": DISTILBERT_QA}
FAMILIES |= {"xlm-roberta": XLM_R, "mpnet": MPNET, "modernbert": MODERNBERT}


def small_model(family, folder):
    """With the real tokenizer, and random weights large enough for every row to differ."""
    if family == "builtin:tiny":
        return family
    require_hub(FAMILIES[family])
    config = transformers.AutoConfig.from_pretrained(FAMILIES[family])
    config.update({"hidden_size": 24, "num_hidden_layers": 2, "initializer_range": 0.2})
    config.update({"hidden_dim" if family == "distilbert" else "intermediate_size": 32})
    if family == "modernbert":
        config.layer_types = config.layer_types[:2]
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder / family)
    transformers.AutoTokenizer.from_pretrained(FAMILIES[family]).save_pretrained(folder / family)
    return f"./{family}"


def load(kind, folder):
    model, report = kind.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values())
    return model


@pytest.mark.parametrize("recipe", ["auto", "plain"])
@pytest.mark.parametrize("family", ["builtin:tiny", *FAMILIES])
def test_transformers_predicts_the_same_classes(tmp_path, family, recipe):
    project = Project(tmp_path)
    options = ["--set=train.learning_rate=[1e-3,1e-9]", "--set=model.max_length=6"]
    options += ["--set=train.epochs=20", f"--set=train.recipe={recipe}"]
    project.model = small_model(family, tmp_path)
    project.run("train", *options)
    rows = read_csv(project.out / "predictions.csv")
    folder = project.out / "model"
    model = load(transformers.AutoModelForSequenceClassification, folder)
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(
        [row["text"] for row in rows], padding=True, truncation=True, return_tensors="pt"
    )
    predicted = [model.config.id2label[n] for n in model(**inputs).logits.argmax(1).tolist()]
    assert predicted == [row["prediction"] for row in rows]
    assert set(predicted) == {"bad", "good"}

    domsweep("predict", folder, project.out / "predictions.csv", "--output", tmp_path / "again.csv")
    assert [row["prediction"] for row in read_csv(tmp_path / "again.csv")] == predicted


def questions(name):
    return [
        {
            "question": f"who has the {thing}?",
            "context": f"In {name} town {n}, é Ann has the cup and Bob{n} has the hat.",
            "answer": answer,
        }
        for n in range(30)
        for thing, answer in (("cup", "Ann"), ("hat", f"Bob{n}"))
    ]


@pytest.mark.parametrize("family", ["builtin:tiny", *FAMILIES])
def test_questions_go_round_and_transformers_finds_the_same_answers(tmp_path, family):
    project = Project(tmp_path)
    answers.write_mrqa(tmp_path / "mine.jsonl", [row.values() for row in questions("a")])
    write_csv(tmp_path / "b.csv", [row | {"answer": ""} for row in questions("b")])
    write_jsonl(
        tmp_path / "c.jsonl",
        [{"Question": q, "Context": c} for q, c, _ in map(dict.values, questions("c"))],
    )
    truth = {(q, c): answer for q, c, answer in map(dict.values, questions("b") + questions("c"))}
    project.files = ["--task=qa", "--target=mine.jsonl", "--source=b.csv", "--source=c.jsonl"]
    project.model = small_model(family, tmp_path)

    first = project.select("--method", "badge")
    for row, task in zip(first, project.tasks(), strict=True):
        span = task["predictions"][0]["result"][0]["value"]
        assert row["context"][span["start"] : span["end"]] == row["suggestion"]
    typed = [row | {"answer": truth[row["text"], row["context"]]} for row in first[:10]]
    write_csv(tmp_path / "typed.csv", typed)
    marked = []
    for task in project.tasks()[10:]:
        answer = truth[task["data"]["text"], task["data"]["context"]]
        span = {"start": task["data"]["context"].index(answer), "text": answer}
        marked.append(label_studio_task(task, span, kind="labels"))
    (tmp_path / "export.json").write_text(json.dumps(marked))

    back = ["--labelled", "typed.csv", "export.json"]
    rest = project.select(*back, budget=100)
    assert {(row["text"], row["context"]) for row in first + rest} == set(truth)
    assert "and 20 labelled since" in project.run("train", *back).stdout

    load(transformers.AutoModelForQuestionAnswering, project.out / "model")
    reader = answers.Reader(project.out / "model")
    for row in read_csv(project.out / "predictions.csv"):
        answer = reader.answer(row["text"], row["context"])[0]
        # ModernBERT's offsets take in the space before a word.
        assert (answer.lstrip() if family == "modernbert" else answer) == row["prediction"]


@pytest.mark.parametrize("rates", ["[1e-3,1e30]", "[1e30,1e-3]"])
def test_a_diverged_setting_does_not_cost_the_good_ones_model(tmp_path, rates):
    project = Project(tmp_path)
    done = project.run("train", f"--set=train.learning_rate={rates}", expect=1)
    assert "1 diverged" in done.stderr
    saved = (project.out / "model" / "model.safetensors").read_bytes()
    alone = ["--set=train.learning_rate=1e-3", "--set=select.holdout=0.2", "--out=alone"]
    project.run("train", *alone, "--set=select.retrain=true")
    assert saved == (tmp_path / "alone" / "model" / "model.safetensors").read_bytes()
