"""Model folders small enough to write for one test."""

import json
import string

import numpy as np
import safetensors.numpy
import tokenizers

WIDTH = 16
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
PIECES += [prefix + c for prefix in ("", "##") for c in string.ascii_lowercase + string.digits]


def random_tensors(seed=0):
    random = np.random.default_rng(seed)
    layer = "encoder.layer.0."
    square = ["attention.self.query", "attention.self.key", "attention.self.value"]
    square += ["attention.output.dense", "intermediate.dense", "output.dense"]
    shapes = {
        "embeddings.word_embeddings.weight": (len(PIECES), WIDTH),
        "embeddings.position_embeddings.weight": (128, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
    }
    for name in [*(layer + name for name in square), "pooler.dense"]:
        shapes |= {f"{name}.weight": (WIDTH, WIDTH), f"{name}.bias": (WIDTH,)}
    for name in ["embeddings", layer + "attention.output", layer + "output"]:
        shapes |= {f"{name}.LayerNorm.weight": (WIDTH,), f"{name}.LayerNorm.bias": (WIDTH,)}
    return {name: random.normal(0, 0.5, shape).astype("f4") for name, shape in shapes.items()}


def write_bert(folder, tensors=None, **changes):
    folder.mkdir(exist_ok=True)
    config = {
        "model_type": "bert",
        "vocab_size": len(PIECES),
        "max_position_embeddings": 128,
        "type_vocab_size": 2,
        "num_hidden_layers": 1,
        "hidden_size": WIDTH,
        "num_attention_heads": 2,
        "intermediate_size": WIDTH,
    }
    (folder / "config.json").write_text(json.dumps(config | changes))
    vocabulary = {piece: number for number, piece in enumerate(PIECES)}
    tokenizers.BertWordPieceTokenizer(vocabulary).save(str(folder / "tokenizer.json"))
    safetensors.numpy.save_file(tensors or random_tensors(), folder / "model.safetensors")
    return str(folder)


def write_roberta(folder, texts=("a cab is ok, new york is ok",), **changes):
    """Its tokenizer and config, with no weights to match."""
    write_bert(folder, **{"model_type": "roberta", "pad_token_id": 1, "vocab_size": 600} | changes)
    (folder / "model.safetensors").unlink()
    bpe = tokenizers.ByteLevelBPETokenizer(add_prefix_space=True)
    special = ["<s>", "<pad>", "</s>", "<unk>", tokenizers.AddedToken("<mask>", lstrip=True)]
    bpe.train_from_iterator(texts, 600, 1, show_progress=False, special_tokens=special)
    bpe.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    bpe.post_processor = tokenizers.processors.RobertaProcessing(
        ("</s>", 2), ("<s>", 0), True, False
    )
    bpe.save(str(folder / "tokenizer.json"))
    edit_json(folder / "tokenizer_config.json", model_max_length=126)
    return str(folder)


def edit_json(file, part=None, **changes):
    """Makes the file if need be."""
    whole = json.loads(file.read_text()) if file.exists() else {}
    (whole[part] if part else whole).update(changes)
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(whole))
