import random

import numpy as np
import pytest
import torch
import transformers
from torch.nn import functional

import engine
from support import twins
from support.models import MINILM, assert_near, our_names, require_hub

CLASSES, VOCABULARY, COUNT = 7, 40, 9
MODELS = {
    "aoe": ("builtin:aoe", twins.Aoe, [VOCABULARY]),
    "text-cnn": ("builtin:text-cnn", twins.TextCnn, [VOCABULARY]),
    "bilstm": ("builtin:bilstm", twins.BiLstm, [VOCABULARY]),
    "lstm-tagger": ("builtin:lstm-tagger", twins.LstmTagger, [VOCABULARY]),
    "cnn": ("builtin:cnn", twins.Cnn, [28, 28]),
    "cnn-odd": ("builtin:cnn", twins.Cnn, [19, 23]),
    "cnn-least": ("builtin:cnn", twins.Cnn, [16, 16]),
    "cnn-wide": ("builtin:cnn", twins.Cnn, [26, 131]),
}


def one_hot(labels):
    return np.eye(CLASSES)[labels].ravel().tolist()


class Pair:
    def __init__(self, kind, dropout=0, threads=2, bf16=False):
        name, make_twin, shape = MODELS[kind]
        draw = random.Random(kind)
        if len(shape) == 2:  # Half blank, so that pixels tie in the pooling.
            size = shape[0] * shape[1]
            self.ids = [
                [0] * (size // 2) + draw.choices(range(256), k=size - size // 2)
                for _ in range(COUNT)
            ]
        else:
            self.ids = [draw.choices(range(VOCABULARY), k=1 + n * 5 % 13) for n in range(COUNT)]
        self.is_tagger = kind == "lstm-tagger"
        self.labels = [
            draw.choices(range(CLASSES), k=len(row) if self.is_tagger else 1) for row in self.ids
        ]
        targets = [one_hot(labels) for labels in self.labels]
        device = engine.open_cpu(threads, bf16)
        self.ours = engine.small_model(device, name, CLASSES, shape, dropout, self.ids, targets)
        self.twin = make_twin(*shape, CLASSES)
        twins.copy_weights(self.ours, self.twin)

    def inputs(self):
        return twins.padded([torch.tensor(row) for row in self.ids])

    def loss(self):
        labels = [torch.tensor(row) for row in self.labels]
        told = [twins.padded(labels)[0]] * self.is_tagger
        logits = self.twin(*self.inputs(), *told)
        return functional.cross_entropy(logits, torch.cat(labels), reduction="sum") / COUNT

    def theirs(self, part):
        tensors = twins.as_ours({name: part(p) for name, p in self.twin.named_parameters()})
        shapes = {name: value.shape for name, value in self.ours.weights().items()}
        return {name: tensor.reshape(shapes[name]).numpy() for name, tensor in tensors.items()}


@pytest.mark.usefixtures("each_instruction_set")
@pytest.mark.parametrize("kind", MODELS)
def test_logits_and_gradients_match_a_twin(kind):
    pair = Pair(kind)
    np.testing.assert_allclose(pair.ours.logits(), pair.twin(*pair.inputs()).detach(), atol=2e-6)

    loss, gradients = pair.ours.loss_and_gradients(range(COUNT))
    expected = pair.loss()
    expected.backward()
    assert loss == pytest.approx(expected.item(), rel=1e-5)
    assert_near(gradients, pair.theirs(lambda parameter: parameter.grad), 1e-4)


@pytest.mark.hardware
@pytest.mark.parametrize("kind", ["cnn", "cnn-odd"])
def test_convolutions_in_bf16_stay_near_the_twin(kind):
    if not engine.cpu_has_bf16():
        pytest.skip("this CPU has no bf16")
    pair = Pair(kind, bf16=True)
    np.testing.assert_allclose(pair.ours.logits(), pair.twin(*pair.inputs()).detach(), atol=1e-3)


@pytest.mark.parametrize("kind", ["cnn", "cnn-odd"])
def test_convolutions_ignore_the_threads(kind):
    on_one, on_four = (Pair(kind, threads=n).ours.loss_and_gradients(range(COUNT)) for n in (1, 4))
    for layer in ("first", "second"):
        np.testing.assert_array_equal(on_one[1][f"{layer}.weight"], on_four[1][f"{layer}.weight"])


@pytest.mark.parametrize("kind", ["aoe", "lstm-tagger", "cnn"])
def test_early_stopping_keeps_the_first_best_epoch_of_plain_adam(kind):
    pair = Pair(kind)
    scores = [10, 30, 20, 40, 40, 35, 39, 99]
    assert pair.ours.train_to_best(1e-3, 20, COUNT, 3, scores) == 7

    optimizer = torch.optim.Adam(pair.twin.parameters())
    for _ in range(4):
        optimizer.zero_grad()
        pair.loss().backward()
        optimizer.step()
    np.testing.assert_allclose(pair.ours.logits(), pair.twin(*pair.inputs()).detach(), atol=1e-3)


@pytest.mark.parametrize("kind", ["aoe", "cnn"])
def test_sampled_passes_give_every_row_the_same_masks(kind):
    pair = Pair(kind, dropout=0.5)
    seeds = list(range(COUNT))
    sampled = pair.ours.sampled_logits(seeds).reshape(COUNT, COUNT, CLASSES)
    assert len({row.tobytes() for row in sampled[0]}) == COUNT
    # There, each row's number is the seed of its dropout.
    np.testing.assert_allclose(sampled[seeds, seeds], pair.ours.logits_of(seeds, True), atol=1e-6)


@pytest.mark.usefixtures("each_instruction_set")
@pytest.mark.parametrize("kind", ["text-cnn", "lstm-tagger", "cnn"])
def test_the_gradient_holds_under_dropout(kind):
    pair = Pair(kind, dropout=0.5)
    loss, gradients = pair.ours.loss_and_gradients(range(COUNT))
    assert loss != pytest.approx(pair.loss().item(), rel=1e-5)

    norm = np.sqrt(sum(np.square(gradient).sum() for gradient in gradients.values()))
    losses, step = [], 3e-3
    for move in (step, -2 * step):
        pair.ours.add_to_weights({name: move * value / norm for name, value in gradients.items()})
        losses.append(pair.ours.loss_and_gradients(range(COUNT))[0])
    assert (losses[0] - losses[1]) / (2 * step) == pytest.approx(norm, rel=0.02)


def test_the_tagger_matches_transformers():
    require_hub(MINILM)
    draw = random.Random(0)
    ids = [draw.choices(range(1000, 9000), k=length) for length in (3, 11, 6)]
    tags = [[draw.choice([-100, *range(CLASSES)]) for _ in row] for row in ids]
    targets = [[float(tag == each) for tag in row for each in range(CLASSES)] for row in tags]
    ours = engine.tagger(engine.open_cpu(1), MINILM, CLASSES, ids, targets)

    theirs = transformers.AutoModelForTokenClassification.from_pretrained(
        MINILM, num_labels=CLASSES
    )
    theirs.classifier.weight.data = torch.tensor(ours.weights()["tagger.weight"])
    theirs.classifier.bias.data.zero_()
    padded, lengths = twins.padded([torch.tensor(row) for row in ids])
    real = twins.real(lengths)[..., 0]
    logits = theirs.eval()(padded, attention_mask=real).logits[real]
    np.testing.assert_allclose(ours.logits(), logits.detach(), atol=1e-4)

    flat = torch.tensor([tag for row in tags for tag in row])
    (functional.cross_entropy(logits, flat, reduction="sum") / len(ids)).backward()
    expected = {
        name.replace("classifier", "tagger"): value.grad.numpy()
        for name, value in our_names(theirs).items()
    }
    assert_near(ours.loss_and_gradients(range(len(ids)))[1], expected, 1e-3)
