"""transformers as people run it (stock), and as fast as we could make it (tuned)."""

import os
import shutil

import torch
import transformers

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
os.environ.setdefault("CXX", shutil.which("x86_64-conda-linux-gnu-g++") or "g++")


class Peer:
    """Dynamic padding, fused AdamW, and gradients clipped at 1."""

    def __init__(self, model, *, tuned, bf16=False):
        self.model, self.bf16, self.length_unit = model, bf16, 1
        self.optimizer = torch.optim.AdamW(model.parameters(), 5e-5, weight_decay=0, fused=True)
        if tuned and model.device.type == "cuda":
            self.length_unit = 32  # Each shape is a CUDA graph of its own.
            model.compile(mode="reduce-overhead", dynamic=False)
        elif tuned:
            torch._dynamo.config.recompile_limit = 64
            for layer in model.base_model.encoder.layer:
                layer.compile(dynamic=True)

    def forward(self, rows, model=None):
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True)
        ids = torch.nn.functional.pad(ids, (0, -ids.shape[1] % self.length_unit))
        ids = ids.to(self.model.device)
        # Four dimensions, or a batch with no padding would be compiled apart.
        mask = (ids != 0)[:, None, None].expand(-1, 1, ids.shape[1], -1)
        with torch.autocast(ids.device.type, torch.bfloat16, enabled=self.bf16):
            return (model or self.model)(input_ids=ids, attention_mask=mask), ids != 0

    def step(self, rows, targets):
        """Targets are classes or their probabilities; for QA, the one token of each answer."""
        self.model.train()
        outputs = self.forward(rows)[0].values()
        targets = torch.as_tensor(targets, device=self.model.device)
        loss = sum(torch.nn.functional.cross_entropy(logits, targets) for logits in outputs)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss

    @torch.no_grad()
    def logits(self, rows, dropout=False):
        self.model.train(dropout)
        return self.forward(rows)[0][0]

    @torch.no_grad()
    def embed(self, rows, mean=True):
        self.model.eval()
        output, real = self.forward(rows, self.model.base_model)
        vectors = output.last_hidden_state
        return (vectors * real[..., None]).sum(1) / real.sum(1, True) if mean else vectors[:, 0]


def in_groups(items, size):
    return [items[first : first + size] for first in range(0, len(items), size)]
