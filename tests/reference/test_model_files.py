"""What a model's files say is followed as the libraries that wrote them do, or refused."""

import json
import random
import subprocess

import numpy as np
import pytest
import safetensors.numpy
import torch
import transformers
from tokenizers import AddedToken

import engine
from support.small_bert import WIDTH, edit_json, random_tensors, write_bert, write_roberta

TEXTS = ["A Café, naïve: 東京 is OK.", "covid19 COVID-19 e.g. xcovid19 [MASK] <mask>", " a  b ", ""]
WORDS = ["covid19", "Covid19", "e.g.", "E.G.", "é", "東京", "new york", "<ent>", "<ENT>", "ab"]
WORDS += ["[MASK]", "<mask>", "[CLS]", "<s>", "x", "_", "-", " ", " ", "  ", "\n", "\u200b"]
TEXTS += ["".join(random.Random(n).choices(WORDS, k=8)) for n in range(300)]


def assert_same_tokens(folder):
    reference = transformers.AutoTokenizer.from_pretrained(folder)
    expected = reference(TEXTS, truncation=True, max_length=100)["input_ids"]
    for text, a, b in zip(TEXTS, engine.token_ids(str(folder), TEXTS, 100), expected, strict=True):
        assert a == b, text


def logits(folder):
    return engine.load(engine.open_cpu(1), str(folder), TEXTS[:2], [0, 1], 0).logits()


def embed(folder):
    return engine.Embedder(engine.open_cpu(1), str(folder), None).embed(TEXTS[:2])


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"do_lower_case": False},
        {"do_lower_case": False, "strip_accents": True, "tokenizer_class": "BertTokenizerFast"},
        {"strip_accents": False, "tokenize_chinese_chars": False},
        {"do_lower_case": False, "tokenizer_class": "DistilBertTokenizer"},
        {"do_lower_case": False, "tokenizer_class": "ElectraTokenizer"},
        {"do_lower_case": False, "tokenizer_class": "PreTrainedTokenizerFast"},
        {"cls_token": "[MASK]", "unk_token": "[PAD]", "additional_special_tokens": ["x"]},
    ],
)
@pytest.mark.parametrize("lowercase", [True, False])
def test_tokenizer_config_overrules_tokenizer_json(tmp_path, settings, lowercase):
    write_bert(tmp_path)
    edit_json(tmp_path / "tokenizer.json", "normalizer", lowercase=lowercase)
    edit_json(tmp_path / "tokenizer_config.json", **settings)
    assert_same_tokens(tmp_path)


@pytest.mark.parametrize("kind", ["RobertaTokenizer", "PreTrainedTokenizerFast"])
@pytest.mark.parametrize("in_config", [True, False])
@pytest.mark.parametrize("in_file", [True, False])
def test_add_prefix_space(tmp_path, kind, in_config, in_file):
    write_roberta(tmp_path)
    edit_json(tmp_path / "tokenizer.json", "pre_tokenizer", add_prefix_space=in_file)
    edit_json(tmp_path / "tokenizer_config.json", add_prefix_space=in_config, tokenizer_class=kind)
    assert_same_tokens(tmp_path)
    assert "".join(engine.token_texts(str(tmp_path), ["cab is ok"])[0]) == "cabisok"


@pytest.mark.parametrize("write", [write_bert, write_roberta])
@pytest.mark.parametrize("flag", [None, "single_word", "lstrip", "rstrip"])
@pytest.mark.parametrize("normalized", [True, False])
def test_added_tokens(tmp_path, write, flag, normalized):
    write(tmp_path, vocab_size=400)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    flags = {"normalized": normalized} | ({flag: True} if flag else {})
    tokenizer.add_tokens([AddedToken(word, **flags) for word in ("Covid19", "e.g.", "東京", "ab")])
    tokenizer.add_tokens(["new york", "covid"])
    tokenizer.add_special_tokens({"extra_special_tokens": ["<ent>"]})
    tokenizer.save_pretrained(tmp_path)
    assert_same_tokens(tmp_path)
    parts = engine.token_texts(str(tmp_path), ["a new york <ent>"])[0]
    assert [part for part in parts if part] == ["a", "new york", "<ent>"]


@pytest.mark.filterwarnings("ignore:.*will not create from files")
@pytest.mark.parametrize("write", [write_bert, write_roberta])
@pytest.mark.parametrize("added_in", [None, "added_tokens.json", "tokenizer_config.json"])
def test_the_files_that_came_before_tokenizer_json(tmp_path, write, added_in):
    write(tmp_path, vocab_size=400)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    tokenizer.backend_tokenizer.model.save(str(tmp_path))
    for file in tmp_path.glob("tokenizer*.json"):
        file.unlink()
    size = len(tokenizer)
    if added_in == "added_tokens.json":
        edit_json(tmp_path / added_in, **{"covid19": size, "<ENT>": size + 1})
        edit_json(tmp_path / "special_tokens_map.json", additional_special_tokens=["<ENT>"])
    elif added_in:
        listed = {size: {"content": "e.g.", "lstrip": True, "normalized": True, "special": False}}
        edit_json(tmp_path / added_in, added_tokens_decoder=listed, do_lower_case=False)
    assert_same_tokens(tmp_path)


@pytest.mark.parametrize(
    ("file", "part", "change", "message"),
    [
        ("tokenizer_config.json", None, {"truncation_side": "left"}, "lose their start"),
        ("tokenizer_config.json", None, {"split_special_tokens": True}, "split_special_tokens"),
        ("tokenizer_config.json", None, {"tokenizer_class": "BertweetTokenizer"}, "Bertweet"),
        ("tokenizer_config.json", None, {"tokenizer_class": "BertTokenizer"}, "needs WordPiece"),
        ("tokenizer.json", "model", {"dropout": 0.1}, "dropout is 0.1"),
        ("tokenizer.json", "pre_tokenizer", {"use_regex": False}, "use_regex is false"),
        ("tokenizer.json", None, {"post_processor": None}, "one token at each end"),
    ],
)
def test_a_tokenizer_that_is_not_followed_is_refused(tmp_path, file, part, change, message):
    write_roberta(tmp_path)
    edit_json(tmp_path / "tokenizer_config.json", tokenizer_class="PreTrainedTokenizerFast")
    edit_json(tmp_path / file, part, **change)
    with pytest.raises(engine.InputError, match=message):
        engine.token_ids(str(tmp_path), TEXTS, 100)


def test_a_masked_language_model_gets_a_new_pooler(tmp_path):
    write_bert(tmp_path)
    transformers.AutoModelForMaskedLM.from_pretrained(tmp_path).save_pretrained(tmp_path)
    assert not any(
        "pooler" in n for n in safetensors.numpy.load_file(tmp_path / "model.safetensors")
    )
    ours = engine.load(engine.open_cpu(1), str(tmp_path), TEXTS[:1], [0], 0)
    stock = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path, num_labels=5)
    for name, parameter in stock.named_parameters():
        if "pooler" in name or "classifier" in name:
            parameter.data = torch.tensor(ours.weights()[name.removeprefix("bert.")])
    assert ours.weights()["pooler.dense.weight"].std() == pytest.approx(0.02, rel=0.2)
    expected = stock(torch.tensor(engine.token_ids(str(tmp_path), TEXTS[:1], 100))).logits
    np.testing.assert_allclose(ours.logits(), expected.detach(), atol=1e-6)


def test_shards_give_what_one_file_does(tmp_path):
    expected = logits(write_bert(tmp_path))
    model = transformers.AutoModel.from_pretrained(tmp_path)
    model.save_pretrained(tmp_path / "sharded", max_shard_size="5KB")
    (tmp_path / "tokenizer.json").rename(tmp_path / "sharded" / "tokenizer.json")
    shards = sorted(tmp_path.glob("sharded/*.safetensors"))
    assert len(shards) > 2
    np.testing.assert_array_equal(logits(tmp_path / "sharded"), expected)
    shards[1].unlink()
    with pytest.raises(engine.InputError, match=f"has no {shards[1].name}"):
        logits(tmp_path / "sharded")


def test_the_advice_on_pickled_weights_works(tmp_path):
    expected = logits(write_bert(tmp_path))
    (tmp_path / "model.safetensors").unlink()
    tensors = {name: torch.tensor(value) for name, value in random_tensors().items()}
    tensors["cls.predictions.decoder.weight"] = tensors["embeddings.word_embeddings.weight"]
    torch.save(tensors, tmp_path / "pytorch_model.bin")
    with pytest.raises(engine.InputError, match=r"pytorch_model\.bin") as refusal:
        logits(tmp_path)
    subprocess.run(str(refusal.value).splitlines()[-1], shell=True, cwd=tmp_path, check=True)
    np.testing.assert_array_equal(logits(tmp_path), expected)


@pytest.fixture
def library():
    return pytest.importorskip("sentence_transformers")


@pytest.fixture
def encoder(tmp_path, library):
    write_bert(tmp_path / "bert")
    model = library.SentenceTransformer(str(tmp_path / "bert"))
    model.save(str(tmp_path / "encoder"), create_model_card=False)
    return tmp_path / "encoder"


def assert_same_vectors(library, folder):
    expected = library.SentenceTransformer(str(folder)).encode(TEXTS[:2])
    np.testing.assert_allclose(embed(folder), expected, atol=1e-5)


@pytest.mark.parametrize("own_length", [None, 12])
def test_an_encoders_length_may_be_its_tokenizers(library, encoder, own_length):
    whole = embed(encoder)
    edit_json(encoder / "sentence_bert_config.json", max_seq_length=own_length)
    edit_json(encoder / "tokenizer_config.json", model_max_length=7)
    assert_same_vectors(library, encoder)
    assert not np.allclose(embed(encoder), whole)


def test_an_encoders_default_prompt(library, encoder):
    plain = embed(encoder)
    file = encoder / "config_sentence_transformers.json"
    edit_json(file, prompts={"query": "Query: ", "document": "d "}, default_prompt_name="query")
    assert_same_vectors(library, encoder)
    assert not np.allclose(embed(encoder), plain)


def test_an_encoder_in_a_folder_of_its_own(library, encoder):
    edit_json(encoder / "sentence_bert_config.json", max_seq_length=7)
    (encoder / "0_Transformer").mkdir()
    for pattern in ("config.json", "*.safetensors", "tokenizer*", "sentence_bert*"):
        for file in encoder.glob(pattern):
            file.rename(encoder / "0_Transformer" / file.name)
    modules = json.loads((encoder / "modules.json").read_text())
    modules[0]["path"] = "0_Transformer"
    (encoder / "modules.json").write_text(json.dumps(modules))
    assert_same_vectors(library, encoder)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config_sentence_transformers.json", {"truncate_dim": WIDTH // 2}, "truncate_dim"),
        ("1_Pooling/config.json", {"include_prompt": False}, "include_prompt"),
        ("1_Pooling/config.json", {"pooling_mode": ["cls", "max"]}, "cls and max"),
        ("sentence_bert_config.json", {"tokenizer_args": {"a": 1}}, "tokenizer_args"),
        ("sentence_bert_config.json", {"transformer_task": "fill-mask"}, "transformer_task"),
    ],
)
def test_an_encoder_that_is_not_followed_is_refused(encoder, file, change, message):
    prompt = {"prompts": {"query": "q "}, "default_prompt_name": "query"}
    edit_json(encoder / "config_sentence_transformers.json", **prompt)
    edit_json(encoder / file, **change)
    with pytest.raises(engine.InputError, match=message):
        embed(encoder)
