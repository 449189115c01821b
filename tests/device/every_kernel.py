"""Launches every kernel on ragged shapes, for compute-sanitizer."""

import os

# Each tensor then has bounds of its own. Graphs need the cache, so only one step is taken.
os.environ["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1"


def main():
    import torch

    import engine
    from support.devices import HEADS, Twin, untrained

    half = "bf16" if torch.cuda.get_device_capability() >= (8, 0) else "fp16"
    for width, heads in [(42, 2), (128, 2), (104, 1)]:
        model = untrained("Bert", HEADS[0], width=width, heads=heads, dropout=0.1)
        twin = Twin(model, [70, 3, 17])
        for precision in (half, "fp32"):
            ours = twin.copy_to(engine.open_gpu(0, precision))
            ours.logits()
            print(width, precision, ours.steps([[0, 1, 2]], 1e-5))


if __name__ == "__main__":
    main()
