"""Writes a small valid input of each kind, behind the byte that chooses how a harness reads it."""

import gzip
import io
import json
import sys
import tarfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import safetensors.numpy
import tokenizers
from pyarrow import parquet

from support.orders import as_conll, generate_sentences, idx_bytes

TEXT = "Héllo, wörld! İ 中文 ǅ e\u0301 <mask> [MASK] it's 12\t😀\x00 "
PASSAGE = "Thé cat sat."
QA, TAGGING, UNLABELLED, RETURNED = 0x10, 0x20, 0x40, 0x80


def lines(*records):
    return "\n".join(map(json.dumps, records))


def as_parquet(**columns):
    file = io.BytesIO()
    parquet.write_table(pa.table(columns), file, compression="none", store_schema=False)
    return file.getvalue()


def as_tar():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as tar:
        member = tarfile.TarInfo("train/pos/1_9.txt")
        member.size = 4
        tar.addfile(member, io.BytesIO(b"good"))
    return file.getvalue()[:2048]


def label_studio(data, kind, value):
    result = [{"type": kind, "value": value}]
    return json.dumps([{"data": data, "annotations": [{"was_cancelled": False, "result": result}]}])


def readers():
    table = 'Title\ntext;label\n"a ""b""\nc";5,0\nd;__label__1\n\'=e;[IN:X y ]\n'
    span = {"start": 4, "end": 7, "text": "cat", "labels": ["X"]}
    question = {"question": "who?", "answers": [{"text": "cat", "answer_start": 4}]}
    detected = {"answers": ["cat"], "detected_answers": [{"text": "cat", "char_spans": [[4, 6]]}]}
    paragraph = {"context": PASSAGE, "qas": [question]}
    answers = [{"text": ["cat"], "answer_start": [4]}]
    yield from [
        (0, table),
        (RETURNED, table),
        (0, table.encode("utf-16")),
        (0x30, "text,label\na,1"),
    ]
    yield from [(1, '1\t"a\n0\tb\n'), (UNLABELLED | 2, "one\ntwo\n"), (8, gzip.compress(b"a b,1"))]
    yield 3, lines({"text": "a", "label": 1}, {"text": "b", "label": None})
    yield 4, label_studio({"text": "a"}, "choices", {"choices": ["x"]})
    yield 5, as_parquet(text=["a", "b"], label=[0, 1])
    yield 6, as_tar()
    yield QA, f"question,context,answer,answer_start\nwho?,{PASSAGE},Cat,3\n"
    yield QA | 3, lines({"header": {}}, {"context": PASSAGE, "qas": [question | detected]})
    yield QA | 4, json.dumps({"version": "1", "data": [{"paragraphs": [paragraph]}]})
    yield QA | 4, label_studio({"text": "who?", "context": PASSAGE}, "labels", span)
    yield QA | 5, as_parquet(context=[PASSAGE], question=["who?"], answers=answers)
    yield TAGGING | 2, "-DOCSTART- O\n\n# c\n" + as_conll(generate_sentences("a", 2), "{1} {0}\n")
    yield TAGGING | 7, as_conll(generate_sentences("a", 2))
    yield TAGGING | 3, lines({"tokens": ["a", "b c"], "ner_tags": ["S-X", "O"]})
    yield TAGGING | 4, label_studio({"text": PASSAGE}, "labels", span)
    yield TAGGING | 5, as_parquet(tokens=[["a", "b"]], ner_tags=[["B-X", "O"]])
    yield from [(9, idx_bytes(np.ones((2, 3, 3), np.uint8))), (10, "2 2\nthe 1 2\na b 1 2\n")]


def small_tokenizers():
    pieces = ["[UNK]", "[CLS]", "[SEP]", "[MASK]", "h", "he", "##l", "##o", "中", ","]
    for lowercase in (True, False):
        vocabulary = {piece: number for number, piece in enumerate(pieces)}
        yield tokenizers.BertWordPieceTokenizer(vocabulary, lowercase=lowercase).to_str()
    bpe = tokenizers.ByteLevelBPETokenizer()
    special = ["<s>", "</s>", tokenizers.AddedToken("<mask>", lstrip=True)]
    bpe.train_from_iterator([TEXT] * 2, 280, show_progress=False, special_tokens=special)
    bpe.post_processor = tokenizers.processors.RobertaProcessing(
        ("</s>", 1), ("<s>", 0), True, False
    )
    yield bpe.to_str()


def checkpoints():
    for kind in ("f4", "f2"):
        tensors = {"bert.a.weight": np.ones((2, 3), kind), "LayerNorm.beta": np.ones(3, kind)}
        yield 0, safetensors.numpy.save(tensors, {"format": "pt"})
    sizes = ["vocab_size", "max_position_embeddings", "type_vocab_size", "num_hidden_layers"]
    sizes += ["hidden_size", "num_attention_heads", "intermediate_size"]
    sizes += ["n_layers", "dim", "n_heads", "hidden_dim"]
    for kind in ("bert", "roberta", "distilbert"):
        config = {"model_type": kind, "pad_token_id": 1, "dropout": 0.1, "layer_norm_eps": 1e-5}
        yield 255, json.dumps(config | dict.fromkeys(sizes, 8))


def main(corpus):
    files = list(small_tokenizers())
    texts = [(n, TEXT) for n in range(5)] + [(255, f"{file}\0{TEXT}") for file in files]
    seeds = {"readers": readers(), "tokenizers": texts, "safetensors": checkpoints()}
    for name in (*seeds, "fixed"):
        (corpus / name).mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(files):
        (corpus / "fixed" / f"{number}.json").write_text(file)
    for name, inputs in seeds.items():
        for number, (choice, body) in enumerate(inputs):
            body = body.encode() if isinstance(body, str) else body
            (corpus / name / f"seed-{number}").write_bytes(bytes([choice]) + body)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
