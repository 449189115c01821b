"""The GPU's code, simulated or on a card, and transformers' models to hold it to."""

import random

import numpy as np
import pytest
import torch
import transformers

import engine
from support.models import copy_model, our_names

ARCHITECTURES = ["Bert", "Roberta", "DistilBert", "XLMRoberta", "MPNet", "ModernBert"]
HEADS = ["SequenceClassification", "TokenClassification", "QuestionAnswering"]
PRECISIONS = ["fp32", "bf16", "fp16"]

HAS_GPU = engine.count_gpus() > 0
DEVICES = [f"{kind}-{name}" for kind in ["simulated"] + ["cuda"] * HAS_GPU for name in PRECISIONS]
needs_gpu = [pytest.mark.hardware, pytest.mark.skipif(not HAS_GPU, reason="no GPU")]


def open_device(name, **options):
    kind, precision = name.split("-")
    if kind == "simulated":
        return engine.open_simulated_gpu(precision)
    if precision == "bf16" and torch.cuda.get_device_capability() < (8, 0):
        pytest.skip("this card has no bf16")
    return engine.open_gpu(0, precision, **options)


def untrained(architecture, head, *, layers=2, width=128, heads=2, dropout=0, spread=0.05):
    """The spread is above BERT's, at which attention is flat and would hide its own mistakes."""
    shape = {"vocab_size": 999, "initializer_range": spread, "max_position_embeddings": 514}
    shape["num_labels"] = 2 if head == "QuestionAnswering" else 5
    if architecture == "DistilBert":
        shape |= {"n_layers": layers, "dim": width, "n_heads": heads, "hidden_dim": 4 * width}
        rates = ["dropout", "attention_dropout", "seq_classif_dropout", "qa_dropout"]
    else:
        shape |= {"num_hidden_layers": layers, "hidden_size": width}
        shape |= {"num_attention_heads": heads, "intermediate_size": 4 * width}
        rates = ["hidden_dropout_prob", "attention_probs_dropout_prob"]
    if architecture == "ModernBert":
        shape |= {f"{name}_token_id": 0 for name in ["pad", "bos", "eos", "cls", "sep"]}
        rates = ["embedding_dropout", "attention_dropout", "classifier_dropout"]
    config = getattr(transformers, f"{architecture}Config")(**shape | dict.fromkeys(rates, dropout))
    torch.manual_seed(0)
    model = getattr(transformers, f"{architecture}For{head}")(config)
    if hasattr(model, "pre_classifier"):  # Near zero, rounding would switch its ReLU's gradient.
        model.pre_classifier.bias.data = 3 * torch.randn(width).sign()
    for name, weights in model.named_parameters():
        if "relative_attention_bias" in name or name.endswith("norm.weight"):
            weights.data += torch.randn_like(weights) / 4
    return model


class Twin:
    """A transformers model in fp32, with random texts of these lengths and random targets."""

    def __init__(self, model, lengths):
        self.model = model.to("cuda" if HAS_GPU else "cpu")
        draw = random.Random(0)
        self.ids = [draw.choices(range(2, 999), k=length) for length in lengths]
        self.is_span = "Question" in type(model).__name__
        self.targets = [self.draw_targets(draw, length) for length in lengths]

    def draw_targets(self, draw, length):
        if self.is_span:
            return np.eye(length)[draw.choices(range(length), k=2)].T / 2
        rows = 1 if "Sequence" in type(self.model).__name__ else length
        return np.eye(5)[draw.choices(range(5), k=rows)] / rows

    def copy_to(self, device):
        targets = [each.flatten().tolist() for each in self.targets]
        return copy_model(device, self.model, self.ids, targets)

    def run(self):
        """Logits, loss and gradients. Each text goes alone, so there is no padding to mask."""
        all_logits, loss = [], 0
        for ids, targets in zip(self.ids, self.targets, strict=True):
            outputs = self.model(torch.tensor([ids], device=self.model.device)).values()
            logits = torch.stack(list(outputs), -1).reshape(targets.shape)
            log_probabilities = logits.log_softmax(0 if self.is_span else 1)
            loss -= (log_probabilities * logits.new_tensor(targets)).sum() / len(self.ids)
            all_logits.append(logits.detach().cpu())
        self.model.zero_grad()
        loss.backward()
        gradients = {name: each.grad.cpu().numpy() for name, each in our_names(self.model).items()}
        return torch.cat(all_logits).numpy(), loss.item(), gradients


def assert_gradients_near(found, expected, tolerance):
    """Each tensor relative to its size, but for those that a softmax all but cancels."""
    least = np.sqrt(sum(np.square(each).sum() for each in expected.values())) / 300
    for name, tensor in expected.items():
        error = np.linalg.norm(found[name] - tensor) / max(np.linalg.norm(tensor), least)
        assert error < tolerance, name
