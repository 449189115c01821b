"""Embedding in int8 beside ONNX Runtime and OpenVINO, on one thread.

It needs onnx, onnxruntime, openvino and nncf. The peers get batches of 32 texts sorted by length,
and are timed once loaded. `select` is timed as a whole process.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import huggingface_hub
import numpy as np
import tokenizers

import engine
from support import labelled_sets
from support.labelled_sets import write_table
from support.study import PROGRAM
from support.timing import timed
from support.workloads import reviews

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BATCH = 32

os.environ |= {"CI": "true", "NNCF_CI": "1"}  # Else OpenVINO and NNCF send usage statistics.


class Peer:
    def __init__(self):
        self.tokenizer = tokenizers.Tokenizer.from_pretrained(MODEL)
        self.tokenizer.enable_truncation(256)
        self.tokenizer.enable_padding()

    def inputs(self, texts):
        encoded = self.tokenizer.encode_batch(texts)
        ids, mask = (
            np.array([getattr(e, part) for e in encoded]) for part in ("ids", "attention_mask")
        )
        return {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}

    def embed(self, texts):
        vectors = np.empty((len(texts), 384), np.float32)
        order = np.argsort([len(text) for text in texts])
        for rows in np.split(order, range(BATCH, len(order), BATCH)):
            inputs = self.inputs([texts[row] for row in rows])
            vectors[rows] = np.einsum(
                "btw,bt->bw", self.run(inputs), inputs["attention_mask"].astype("f")
            )
        return vectors


class OnnxRuntime(Peer):
    """With its fused transformer kernels, and dynamic quantization."""

    def __init__(self, source, folder):
        import onnx
        import onnxruntime
        from onnxruntime.quantization import quantize_dynamic
        from onnxruntime.transformers.optimizer import optimize_model

        super().__init__()
        fused, file = folder / "fused.onnx", folder / "int8.onnx"
        if not file.exists():
            optimize_model(source, "bert", 12, 384).save_model_to_file(str(fused))
            typed = {"DefaultTensorType": onnx.TensorProto.FLOAT}
            quantize_dynamic(fused, file, per_channel=True, reduce_range=True, extra_options=typed)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(file, options)
        self.run = lambda inputs: session.run(None, inputs)[0]


class OpenVino(Peer):
    """With NNCF's static quantization for transformers."""

    def __init__(self, source, folder):
        import nncf
        import openvino

        super().__init__()
        file = folder / "int8.xml"
        if not file.exists():
            sample = nncf.Dataset([self.inputs([text]) for text in reviews("short", 32, 9)])
            model = openvino.Core().read_model(source)
            quantized = nncf.quantize(model, sample, model_type=nncf.ModelType.TRANSFORMER)
            openvino.save_model(quantized, file)
        compiled = openvino.Core().compile_model(file, "CPU", {"INFERENCE_NUM_THREADS": 1})
        self.run = lambda inputs: compiled(inputs)[0]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def seconds_to_select(texts):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        target = write_table(folder / "mine.csv", [("good", "a"), ("bad", "b")])
        pool = write_table(folder / "pool.csv", [[text] for text in texts], ["text"])
        options = ["--target", target, "--source", pool, "--out", folder / "out", "--budget=10"]
        options += ["--method=knn", "--embedding", MODEL, "--threads=1", "--no-report"]
        return timed(PROGRAM, "select", *options)[0]


def compare(systems, texts, parts=4):
    """The sides take turns, as the machine's speed drifts."""
    seconds = dict.fromkeys(systems, 0)
    for part in range(parts):
        for name, system in systems.items():
            started = time.perf_counter()
            system.embed(texts[part::parts])
            seconds[name] += time.perf_counter() - started
    return seconds | {"ours, as a whole `select`": seconds_to_select(texts)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/int8"))
    folder = parser.parse_args().out
    folder.mkdir(parents=True, exist_ok=True)
    source = huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    cpu = engine.open_cpu(1)
    exact = engine.Embedder(cpu, MODEL, None)
    systems = {"ONNX Runtime": OnnxRuntime(source, folder), "OpenVINO": OpenVino(source, folder)}
    systems["ours"] = engine.Embedder(cpu, MODEL, None, int8=True)
    workloads = {
        "requests": [text for text, _ in labelled_sets.pool_and_test("clinc150")[0][:6000]],
        "short reviews": list(dict.fromkeys(reviews("short", 4000, 1))),
        "long reviews": reviews("long", 1000, 1),
    }
    for kind, texts in workloads.items():
        expected = unit(exact.embed(texts[:64]))
        cosines = {n: (unit(s.embed(texts[:64])) * expected).sum(1) for n, s in systems.items()}
        seconds = compare(systems, texts)
        fastest_peer = min(seconds["ONNX Runtime"], seconds["OpenVINO"])
        for name, taken in seconds.items():
            cosine = f"{cosines[name].mean():.4f}" if name in cosines else ""
            rate = f"{len(texts) / taken:.0f} texts/s, {fastest_peer / taken:.2f}x"
            print(f"| {kind} | {name} | {rate} | {cosine} |")
