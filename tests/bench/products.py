"""Our matrix products beside oneDNN's and MKL's, in GFLOP/s on one thread."""

import ctypes
import time

import numpy as np

# Before libtorch, whose copy of oneDNN leaks a symbol that turns off the int8 kernel for AVX2.
ctypes.CDLL("libdnnl.so.3", ctypes.RTLD_GLOBAL)

import torch  # noqa: E402

import engine  # noqa: E402

SHAPES = [(400, 384, 1536), (2048, 1536, 384), (2048, 768, 3072)]


def sides(left, right):
    """Each with its device, and how many products one call makes."""
    weights = np.ascontiguousarray(right.T)
    factors = torch.from_numpy(left), torch.from_numpy(right)
    packed = [torch.from_numpy(each).to_mkldnn() for each in (left, weights)]
    in_fp32 = (lambda: engine.multiply(left, right), 1)
    in_int8 = (lambda: engine.multiply_in_int8(left, weights, 10), 10)
    return {
        "ours": (engine.open_cpu, *in_fp32),
        "our route through oneDNN": (engine.open_cpu_with_onednn, *in_fp32),
        "oneDNN": (engine.open_cpu, lambda: torch.nn.functional.linear(*packed), 1),
        "MKL": (engine.open_cpu, lambda: torch.mm(*factors), 1),
        "int8, as by default": (engine.open_cpu, *in_int8),
        "int8 by oneDNN": (engine.open_cpu_with_onednn, *in_int8),
    }


if __name__ == "__main__":
    random = np.random.default_rng(0)
    for rows, depth, columns in SHAPES:
        left, right = (
            random.random(shape, np.float32) for shape in [(rows, depth), (depth, columns)]
        )
        best = {}
        for _ in range(4):
            for name, (open_cpu, multiply, times) in sides(left, right).items():
                open_cpu(1)
                started = time.perf_counter()
                multiply()
                rate = 2e-9 * times * rows * depth * columns / (time.perf_counter() - started)
                best[name] = max(best.get(name, 0), rate)
        print(f"{rows} x {depth} x {columns}:", ", ".join(f"{n} {r:.0f}" for n, r in best.items()))
