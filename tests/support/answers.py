"""Question answering as transformers' tokenizer and the MRQA rules define it."""

import collections
import gzip
import json
import re
import string

import numpy as np
import scipy.special
import torch
import transformers


def normalize(text):
    text = "".join(c for c in text.lower() if c not in string.punctuation)
    return " ".join(re.sub(r"\b(a|an|the)\b", " ", text).split())


def f1_and_exact_match(answer, golds):
    def f1(gold):
        given, wanted = normalize(answer).split(), normalize(gold).split()
        shared = (collections.Counter(given) & collections.Counter(wanted)).total()
        return 2 * shared / (len(given) + len(wanted)) if shared else 0

    return max(map(f1, golds)), float(normalize(answer) in map(normalize, golds))


def write_mrqa(file, questions):
    """From triples of question, passage and answer."""
    with gzip.open(file, "wt") if file.suffix == ".gz" else file.open("w") as out:
        print(json.dumps({"header": {}}), file=out)
        for question, passage, answer in questions:
            first = passage.index(answer)
            found = [{"text": answer, "char_spans": [[first, first + len(answer) - 1]]}]
            asked = [{"question": question, "answers": [answer], "detected_answers": found}]
            print(json.dumps({"context": passage, "qas": asked}), file=out)


class Reader:
    def __init__(self, name, length=512, overlap=128, **config):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.model = transformers.AutoModelForQuestionAnswering.from_pretrained(name, **config)
        self.sizes = {"max_length": length, "stride": overlap, "truncation": "only_second"}

    def windows(self, question, passage):
        overflow = {"return_overflowing_tokens": True}
        return self.tokenizer(question, passage, **self.sizes, **overflow).encodings

    def forward(self, window, **labels):
        inputs = {"input_ids": torch.tensor([window.ids])}
        if self.model.config.model_type == "bert":
            inputs["token_type_ids"] = torch.tensor([window.type_ids])
        return self.model(**inputs, **labels)

    @torch.no_grad()
    def answer(self, question, passage, skip_cuts=False):
        """The best span's text; and the confidence, entropy and energy over all valid spans."""
        logits, spans = [], []
        windows = self.windows(question, passage)
        for window in windows:
            output = self.forward(window)
            inside = np.array([part == 1 for part in window.sequence_ids])
            first, last = np.nonzero(np.tril(np.triu(np.outer(inside, inside)), 29))
            if skip_cuts:
                cut = (first == first.min()) & (window is not windows[0])
                cut |= (last == last.max()) & (window is not windows[-1])
                first, last = first[~cut], last[~cut]
            logits.append(
                output.start_logits[0].numpy()[first] + output.end_logits[0].numpy()[last]
            )
            offsets = np.array(window.offsets)
            spans.append(np.stack([offsets[first, 0], offsets[last, 1]], 1))
        logits = np.concatenate(logits).astype(float)
        begin, end = np.concatenate(spans)[logits.argmax()]
        chances = scipy.special.softmax(logits)
        entropy = scipy.special.entr(chances).sum()
        return passage[begin:end], [chances.max(), entropy, -scipy.special.logsumexp(logits)]


def examine(folder, data, name, *settings, threads=1, run_model=True):
    import engine

    config = folder / "qa.toml"
    config.write_text(f'task = "qa"\n[domains]\nd = "{data}"\n[model]\nname = "{name}"\n')
    found = engine.examine(engine.open_cpu(threads), str(config), settings, run_model)
    found["answers"] = [
        row[1].encode()[prediction >> 32 : prediction & 0xFFFFFFFF].decode()
        for row, prediction in zip(found["rows"], found.get("predictions", []), strict=False)
    ]
    return found
