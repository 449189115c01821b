"""Launches every kernel on ragged shapes, for compute-sanitizer."""

import os

# Each tensor then has bounds of its own. Graphs need the cache, so only one step is taken.
os.environ["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1"


def main():
    import torch

    import engine
    from support.devices import HEADS, Twin, untrained

    half = "bf16" if torch.cuda.get_device_capability() >= (8, 0) else "fp16"
    shapes = [("Bert", 42, 2), ("Bert", 128, 2), ("Bert", 104, 1), ("MPNet", 128, 2)]
    for architecture, width, heads in [*shapes, ("ModernBert", 44, 2), ("ModernBert", 128, 2)]:
        model = untrained(architecture, HEADS[0], width=width, heads=heads, dropout=0.1)
        twin = Twin(model, [70, 3, 17])
        for precision in (half, "fp32"):
            ours = twin.copy_to(engine.open_gpu(0, precision))
            ours.logits()
            print(architecture, width, precision, ours.steps([[0, 1, 2]], 1e-5))


if __name__ == "__main__":
    main()
