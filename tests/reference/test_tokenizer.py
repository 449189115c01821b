import csv
import functools
import gzip
import hashlib
import marshal
import os
import random
import sys
import unicodedata
from pathlib import Path

import pytest
import tokenizers
import transformers

import engine
from support.models import (
    BERT,
    MINILM,
    MODERNBERT,
    MPNET,
    MULTILINGUAL_MINILM,
    ROBERTA,
    XLM_R,
    require_hub,
)
from support.public_data import files_of, read_reviews

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "domsweep"
CONFIRMED = Path(os.environ.get("DOMSWEEP_HOME", CACHE)) / "confirmed-token-ids"
AWKWARD = [
    "",
    " \t\n",
    "Café naïve Ångström İstanbul ǅ ß ﬁ ΟΔΟΣ",
    "e\u0301 and \u0301 alone",
    "東京は日本の首都です。한국어 ไทย العربية",
    "👍🏽 great 👨‍👩‍👧 ❤️",
    "nul\0 bell\a next\x85line zero\u200bwidth soft\xadhyphen \ufffd \ufeff",
    "no\xa0break\u2028line\u3000wide",
    "[CLS] a[SEP]b [sep] [MASK][UNK]",
    "<s> a  <mask>b</s>  I'll 'S   x\n\n y ",
    "don't $5.00 <br />a_b ##ing",
    "x" * 100 + " " + "x" * 101,
]


@pytest.fixture(params=[BERT, MINILM, ROBERTA, XLM_R, MULTILINGUAL_MINILM, MPNET, MODERNBERT])
def name(request):
    require_hub(request.param)
    return request.param


@functools.cache
def reference_tokenizer(name):
    return transformers.AutoTokenizer.from_pretrained(name)


def mismatches(name, texts, max_length=512):
    """The reference is slow, so ids that this version of it has confirmed are remembered."""
    found = engine.token_ids(name, texts, max_length)
    question = [transformers.__version__, tokenizers.__version__, name, max_length, texts, found]
    confirmed = CONFIRMED / hashlib.sha256(marshal.dumps(question, 2)).hexdigest()
    if confirmed.exists():
        return []
    expected = reference_tokenizer(name)(texts, truncation=True, max_length=max_length)["input_ids"]
    wrong = [text for text, a, b in zip(texts, found, expected, strict=True) if a != b]
    if not wrong:
        CONFIRMED.mkdir(parents=True, exist_ok=True)
        confirmed.touch()
    return wrong


@pytest.mark.parametrize("max_length", [3, 8, 512])
def test_accents_cjk_emoji_and_control_characters(name, max_length):
    assert mismatches(name, AWKWARD, max_length) == []


def test_the_texts_of_sentiment5(name):
    texts = [text for file in files_of("sentiment5") for text, _ in read_reviews(file)]
    assert len(texts) == 54_681
    step = 1 if name in (BERT, MINILM, ROBERTA) else 10  # The references are slow.
    assert mismatches(name, texts[::step]) == []


def test_every_text_in_six_languages(name):
    texts = []
    for file in files_of("multilingual"):
        with gzip.open(file, "rt", newline="") as lines:
            texts += [row["text"] for row in csv.DictReader(lines)]
    assert len(texts) == 6 * 2709
    assert mismatches(name, texts) == []


@pytest.mark.parametrize("max_length", [8, 9, 30])
def test_pairs_are_cut_and_typed_as_by_transformers(name, max_length):
    pairs = [("word " * a + "first", "second" + " more" * b) for a in range(32) for b in range(32)]
    reference = reference_tokenizer(name)
    expected = reference(*zip(*pairs, strict=True), truncation=True, max_length=max_length)
    found = engine.pair_ids(name, pairs, max_length)
    assert [ids for ids, _ in found] == expected["input_ids"]
    if getattr(transformers.AutoConfig.from_pretrained(name), "type_vocab_size", 0) > 1:
        types = [each.type_ids for each in expected.encodings]
        assert [second for _, second in found] == [each.count(0) for each in types]


def test_every_code_point(name):
    characters = [chr(c) for c in range(sys.maxunicode + 1) if not 0xD800 <= c <= 0xDFFF]
    blocks = [characters[i : i + 32] for i in range(0, len(characters), 32)]
    assert mismatches(name, [" ".join(f"a{c}b" for c in block) for block in blocks]) == []


def test_random_mixtures_of_awkward_characters(name):
    draw = random.Random(0)
    alphabet = "".join(AWKWARD[:-1])
    assert mismatches(name, ["".join(draw.choices(alphabet, k=30)) for _ in range(3000)]) == []


def test_each_token_knows_its_text(name):
    texts = [row for row in AWKWARD if "<mask>" not in row]
    texts += [text for text, _ in read_reviews(files_of("sentiment5")[0])[:500]]
    if name in (XLM_R, MULTILINGUAL_MINILM, MODERNBERT):
        # Where their normalizers join an accent to its letter, only our token keeps both.
        assert engine.token_texts(name, ["e\u0301"]) == [["e\u0301"]]
        texts = [unicodedata.normalize("NFC", text) for text in texts]
    reference = reference_tokenizer(name)
    offsets = reference(texts, add_special_tokens=False, return_offsets_mapping=True)[
        "offset_mapping"
    ]
    for text, found, spans in zip(texts, engine.token_texts(name, texts), offsets, strict=True):
        expected = [text[begin:end] for begin, end in spans]
        if name == MODERNBERT:  # Its offsets take in the spaces before a word.
            found, expected = ([part.lstrip(" ") for part in own] for own in (found, expected))
        assert found == expected
