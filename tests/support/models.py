"""Models, and the stock transformers training step that ours is held to."""

import functools
import re

import numpy as np
import torch
import transformers

import engine

BERT = "google-bert/bert-base-cased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ROBERTA = "FacebookAI/roberta-base"
XLM_R = "FacebookAI/xlm-roberta-base"
MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
MODERNBERT = "answerdotai/ModernBERT-base"
MODEL_TYPES = ["bert", "roberta", "distilbert", "xlm-roberta", "mpnet", "modernbert"]
DISTILBERT_QA = "distilbert/distilbert-base-cased-distilled-squad"
PRETRAINED = {"base": BERT, "minilm": MINILM, "xlm-r": XLM_R, "mpnet": MPNET}
PRETRAINED |= {"multilingual": MULTILINGUAL_MINILM, "modernbert": MODERNBERT}
SHAPES = {"base": (12, 768, 12), "minilm": (6, 384, 12), "tiny": (2, 128, 2)}


@functools.cache
def require_hub(name):
    import huggingface_hub
    import pytest

    try:
        huggingface_hub.hf_hub_download(name, "model.safetensors")
    except huggingface_hub.errors.LocalEntryNotFoundError:
        pytest.skip(f"the hub cannot be reached, and {name} is not cached")


def untrained_bert(shape, **config):
    layers, width, heads = SHAPES[shape]
    sizes = {
        "num_hidden_layers": layers,
        "hidden_size": width,
        "num_attention_heads": heads,
        "intermediate_size": 4 * width,
        "num_labels": 5,
    }
    torch.manual_seed(0)
    return transformers.BertForSequenceClassification(transformers.BertConfig(**sizes | config))


RENAMINGS = {
    r"^(bert|roberta|distilbert|mpnet|model)\.": "",
    r"^transformer": "encoder",
    r"q_lin|attn\.q\b": "self.query",
    r"k_lin|attn\.k\b": "self.key",
    r"v_lin|attn\.v\b": "self.value",
    r"out_lin|ffn\.lin2|attn\.o\b|mlp\.Wo": "output.dense",
    r"ffn\.lin1|mlp\.Wi": "intermediate.dense",
    r"sa_layer_norm|attention\.LayerNorm|mlp_norm": "attention.output.LayerNorm",
    r"output_layer_norm": "output.LayerNorm",
    r"pre_classifier|classifier\.dense|^head\.dense": "pooler.dense",
    r"\.out_proj": "",
    r"^layers": "encoder.layer",
    r"tok_embeddings": "word_embeddings",
    r"embeddings\.norm": "embeddings.LayerNorm",
    r"attn_norm": "input.LayerNorm",
    r"attn\.Wqkv": "attention.self.query_key_value",
    r"attn\.Wo": "attention.output.dense",
    r"final_norm": "encoder.final.LayerNorm",
    r"^head\.norm": "pooler.LayerNorm",
}


def our_names(model):
    parameters = dict(model.named_parameters())
    head = type(model).__name__.split("For")[-1]
    last = {"TokenClassification": "tagger", "QuestionAnswering": "qa_outputs"}
    for theirs, ours in (RENAMINGS | {"^classifier": last.get(head, "classifier")}).items():
        parameters = {re.sub(theirs, ours, name): value for name, value in parameters.items()}
    return parameters


def copy_model(device, model, ids, targets):
    """Each text's targets are shaped like its logits, and flattened."""
    config = model.config

    def first_of(*keys):
        return next((getattr(config, key) for key in keys if hasattr(config, key)), 0)

    skips_positions = config.model_type in ("roberta", "xlm-roberta", "mpnet")
    shape = {
        "architecture": MODEL_TYPES.index(config.model_type),
        "vocabulary": config.vocab_size,
        "positions": config.max_position_embeddings,
        "first_position": config.pad_token_id + 1 if skips_positions else 0,
        "token_types": first_of("type_vocab_size"),
        "layers": config.num_hidden_layers,
        "width": config.hidden_size,
        "heads": config.num_attention_heads,
        "inner_width": first_of("hidden_dim", "intermediate_size"),
        "columns": config.num_labels,
        "dropout": first_of("dropout", "hidden_dropout_prob", "embedding_dropout"),
        "attention_dropout": first_of("attention_dropout", "attention_probs_dropout_prob"),
        "pools_mean": first_of("classifier_pooling") == "mean",
    }
    head = type(model).__name__.split("For")[1]
    if config.problem_type == "multi_label_classification":
        head = "Multilabel"
    weights = {name: value.detach().cpu().numpy() for name, value in our_names(model).items()}
    return engine.Specimen(device, shape, head, weights, ids, targets)


class Stock:
    """Dynamic padding, fused AdamW, gradients clipped at 1, and bf16 autocast on a GPU."""

    def __init__(self, model, ids, labels):
        self.model, self.ids, self.labels = model.train(), ids, labels
        self.optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0, fused=True)

    @classmethod
    def pretrained(cls, name, texts, labels, **config):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, num_labels=5, **config
        )
        return cls(model, tokenizer(texts, truncation=True, max_length=128)["input_ids"], labels)

    def copy_to(self, device):
        targets = np.eye(self.model.config.num_labels)[self.labels].tolist()
        return copy_model(device, self.model, self.ids, targets)

    def parameters(self):
        return our_names(self.model)

    def weights(self):
        return {name: value.detach().numpy() for name, value in self.parameters().items()}

    def gradients(self):
        return {name: value.grad.numpy() for name, value in self.parameters().items()}

    def forward(self, batch):
        device = self.model.device
        rows = [torch.tensor(self.ids[i]) for i in batch]
        padding = self.model.config.pad_token_id
        ids = torch.nn.utils.rnn.pad_sequence(rows, True, padding).to(device)
        labels = torch.tensor([self.labels[i] for i in batch], device=device)
        mask = torch.nn.utils.rnn.pad_sequence([*map(torch.ones_like, rows)], True).to(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            return self.model(input_ids=ids, attention_mask=mask, labels=labels)

    def steps(self, batches, learning_rate=None):
        if learning_rate is not None:
            self.optimizer.param_groups[0]["lr"] = learning_rate
        for batch in batches:
            loss = self.forward(batch).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            self.optimizer.step()
            self.optimizer.zero_grad()
        return loss.item()


def movement(start, model):
    return {name: value - start[name] for name, value in model.weights().items()}


def assert_near(found, expected, tolerance):
    """Each tensor, relative to its size. Softmax cancels the keys' bias, which is only noise."""
    for name, tensor in expected.items():
        if not name.endswith("key.bias"):
            error = np.linalg.norm(found[name] - tensor) / np.linalg.norm(tensor)
            assert error < tolerance, (name, error)
