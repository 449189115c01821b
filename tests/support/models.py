"""Pretrained models, and the stock transformers training step that ours is held to."""

import functools

import torch
import transformers

BERT = "google-bert/bert-base-cased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@functools.cache
def require_hub(name):
    import huggingface_hub
    import pytest

    try:
        huggingface_hub.hf_hub_download(name, "model.safetensors")
    except huggingface_hub.errors.LocalEntryNotFoundError:
        pytest.skip(f"the hub cannot be reached, and {name} is not cached")


class Stock:
    """Dynamic padding, fused AdamW, and gradients clipped at 1."""

    def __init__(self, name, texts, labels, classes, **config):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.ids = self.tokenizer(texts, truncation=True, max_length=128)["input_ids"]
        self.labels = torch.tensor(labels)
        self.model = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, num_labels=classes, **config
        ).train()
        self.optimizer = torch.optim.AdamW(self.model.parameters(), weight_decay=0, fused=True)

    def parameters(self):
        return {name.removeprefix("bert."): value for name, value in self.model.named_parameters()}

    def forward(self, batch):
        padded = self.tokenizer.pad(
            {"input_ids": [self.ids[i] for i in batch]}, return_tensors="pt"
        )
        return self.model(**padded, labels=self.labels[batch])

    def step(self, batch, learning_rate=None):
        if learning_rate is not None:
            self.optimizer.param_groups[0]["lr"] = learning_rate
        loss = self.forward(batch).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.item()
