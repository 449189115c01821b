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
        if tuned:
            torch._dynamo.config.recompile_limit = 64
            for layer in model.base_model.encoder.layer:
                layer.compile(dynamic=self.length_unit == 1)

    def pad(self, rows):
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.as_tensor, rows)), True)
        return torch.nn.functional.pad(ids, (0, -ids.shape[1] % self.length_unit))

    def forward(self, rows, model=None):
        ids = rows if torch.is_tensor(rows) else self.pad(rows).to(self.model.device)
        # Four dimensions, or a batch with no padding would be compiled apart.
        mask = (ids != 0)[:, None, None].expand(-1, 1, ids.shape[1], -1)
        if self.model.config.model_type in ("mpnet", "modernbert"):  # They make their own.
            mask = ids != 0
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


class GraphedPeer(Peer):
    """For a GPU: compiled layers, and each shape's whole step, Adam too, in one CUDA graph."""

    def __init__(self, model):
        super().__init__(model, tuned=True, bf16=True)
        self.optimizer = torch.optim.AdamW(
            model.parameters(), 5e-5, weight_decay=0, fused=True, capturable=True
        )
        self.graphs, self.pool = {}, torch.cuda.graph_pool_handle()

    def record(self, inputs):
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(2):
                super().step(*inputs)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self.pool):
            loss = super().step(*inputs).detach()
        return graph, inputs, loss

    def step(self, rows, targets):
        given = self.pad(rows).pin_memory(), torch.tensor(targets).pin_memory()
        shape = given[0].shape
        if shape not in self.graphs:
            self.graphs[shape] = self.record([each.cuda() for each in given])
        graph, inputs, loss = self.graphs[shape]
        for on_gpu, on_host in zip(inputs, given, strict=True):
            on_gpu.copy_(on_host, non_blocking=True)
        graph.replay()
        return loss


def make_peer(model, *, tuned, bf16):
    if tuned and bf16 and model.device.type == "cuda":
        return GraphedPeer(model)
    return Peer(model, tuned=tuned, bf16=bf16)


def in_groups(items, size):
    return [items[first : first + size] for first in range(0, len(items), size)]
