"""Models as users bring them, and as they take them away."""

import json
import random
import re

import pytest
import transformers

from support.labelling import Project
from support.orders import as_conll
from support.public_data import ROOT
from support.small_bert import edit_json, write_bert, write_roberta
from support.study import domsweep, read_csv


def test_only_settings_that_change_the_tokens_change_the_keys(study):
    folder = study.folder / "bert"
    settings = [f"model.name={write_bert(folder)}", "grid.methods=none", "train.epochs=1"]
    study.run("grid", *settings)
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(study.folder / "saved")
    (study.folder / "saved" / "tokenizer_config.json").rename(folder / "tokenizer_config.json")
    assert study.newly_run("grid", *settings) == []
    edit_json(folder / "tokenizer_config.json", do_lower_case=False)
    assert study.newly_run("grid", *settings) != []


def test_a_prefix_takes_the_place_of_the_default_prompt(tmp_path):
    project = Project(tmp_path)
    folder = tmp_path / "encoder"
    write_bert(folder)

    def select(*settings):
        options = [f"--set={setting}" for setting in settings]
        arguments = [*project.files, "--model=builtin:tiny", "--embedding=encoder", "--budget=20"]
        domsweep("select", *arguments, *options, cwd=tmp_path)
        return read_csv(project.out / "selection.csv")

    prefixed = select('embedding.prefix="query: "')
    kinds = {"Transformer": "", "Pooling": "pooling"}
    modules = [{"type": f"sentence_transformers.{k}", "path": path} for k, path in kinds.items()]
    (folder / "modules.json").write_text(json.dumps(modules))
    edit_json(folder / "pooling" / "config.json", pooling_mode="mean")
    prompt = {"prompts": {"query": "query: "}, "default_prompt_name": "query"}
    edit_json(folder / "config_sentence_transformers.json", **prompt)
    assert select() == prefixed
    assert select('embedding.prefix=""') != prefixed


def documented_tagger(folder):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "train.md").read_text(), re.S)
    (code,) = [block for block in blocks if "token-classification" in block]
    names = {}
    exec(code.replace("out/mine/model", str(folder)), names)
    return names["tag"], names["tagger"].tokenizer


@pytest.mark.filterwarnings("ignore:.*will not create from files")
@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_a_saved_tagger_finds_the_same_tags_in_transformers(tmp_path, family):
    draw = random.Random(0)
    phrases = [[("Ann", "B-PER"), ("Lee", "I-PER")], [("Bo", "B-PER")], [("Köln", "B-LOC")]]
    phrases += [[("U.S.", "B-LOC")], [("ran-Bo", "O")]]
    phrases += [[(word, "O")] for word in ("the", "ran", "to", "ann", ".")]
    sentences = [sum(draw.choices(phrases, k=draw.randint(3, 18)), []) for _ in range(120)]
    (tmp_path / "mine.txt").write_text(as_conll(sentences))
    words = sorted({word for sentence in sentences for word, _ in sentence})
    if family == "roberta":
        write_roberta(tmp_path / "base", [" ".join(words)])
    else:
        write_bert(tmp_path / "base", vocab_size=400)
        (tmp_path / "base" / "tokenizer.json").unlink()
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, "U", "S", "-"]
        (tmp_path / "base" / "vocab.txt").write_text("\n".join(pieces))
        edit_json(tmp_path / "base" / "tokenizer_config.json", do_lower_case=False)
    config = transformers.AutoConfig.from_pretrained(tmp_path / "base")
    transformers.set_seed(0)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(tmp_path / "base")
    options = ["--task=tagging", "--target=mine.txt", "--model=base", "--set=model.max_length=40"]
    options += ["--set=train.learning_rate=1e-2", "--set=train.epochs=10"]
    domsweep("train", *options, cwd=tmp_path)

    out = tmp_path / "out" / "mine"
    tag, tokenizer = documented_tagger(out / "model")
    original = transformers.AutoTokenizer.from_pretrained(tmp_path / "base")
    assert type(tokenizer) is type(original)
    assert tokenizer.special_tokens_map == original.special_tokens_map

    rows = read_csv(out / "predictions.csv")
    assert [tag(row["text"]) for row in rows] == [row["prediction"].split() for row in rows]
    long_text, tags = (" ".join(row[part] for row in rows) for part in ("text", "prediction"))
    assert len(long_text.split()) > 80
    assert {"U.S.", "ran-Bo"} < set(long_text.split())
    # A window may cut a word in two.
    differing = [one != other for one, other in zip(tag(long_text), tags.split(), strict=True)]
    assert sum(differing) < len(differing) / 50
