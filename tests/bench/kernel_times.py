"""Where a training step's time goes on a GPU, by kernel, from PyTorch's profiler."""

import argparse
import collections
import random
import re
import time

import torch

import engine
from support import workloads
from support.models import Stock, untrained_bert

STEPS = 100
PARTS = {
    "Matrix products": "nvjet|gemm|gemv|cutlass.*tensorop|splitK",
    "Adam and the norm": "AdamUpdate|SumSquares",
    "Attention": "Attend|flash",
    "LayerNorm": "AddNorm",
    "GELU": "Gelu",
    "Other column sums": "SumColumns",
    "The rest": "",
}


def profile(name, specimen, batch_size, listed):
    batches = [list(range(n * batch_size, (n + 1) * batch_size)) for n in range(STEPS)]
    specimen.steps(2 * batches, 1e-5)
    started = time.perf_counter()
    specimen.steps(batches, 1e-5)
    print(f"\n{name}: {1000 * (time.perf_counter() - started) / STEPS:.2f} ms a step")
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        specimen.steps(batches[:20], 1e-5)

    microseconds, launches = collections.Counter(), collections.Counter()
    for kernel in profiler.key_averages():
        if kernel.device_time_total > 0:
            part = next(part for part, pattern in PARTS.items() if re.search(pattern, kernel.key))
            short = re.sub(r"\w+::|void |run_blocks<|CudaThread, ", "", kernel.key)[:90]
            for key in (part, "In all", f"  {short}"):
                microseconds[key] += kernel.device_time_total / 20
                launches[key] += kernel.count / 20
    kernels = [key for key, _ in microseconds.most_common() if key.startswith(" ")]
    for key in [*PARTS, "In all", *kernels[:listed]]:
        print(f"{microseconds[key] / 1000:7.3f} ms {launches[key]:6.1f} launches  {key}")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=["base", "minilm"], default="base")
    parser.add_argument("--precisions", nargs="+", default=["bf16"])
    parser.add_argument("--listed", type=int, default=0, help="the costliest kernels, by name")
    options = parser.parse_args(arguments)

    model = untrained_bert(options.model)
    draw = random.Random(0)
    texts = {
        "20 mixed texts": (20, workloads.generated_ids(20 * STEPS, 0)),
        "5 texts of 384": (5, [draw.choices(range(1, 28_000), k=384) for _ in range(5 * STEPS)]),
    }
    for precision in options.precisions:
        device = engine.open_gpu(0, precision)
        for name, (batch_size, ids) in texts.items():
            specimen = Stock(model, ids, [0] * len(ids)).copy_to(device)
            profile(f"{device.name}, {name}", specimen, batch_size, options.listed)


if __name__ == "__main__":
    main()
