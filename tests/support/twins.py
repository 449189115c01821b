"""The small models in plain PyTorch, padded and under autograd."""

import copy

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils import rnn

WIDTH = 300


def padded(rows):
    return rnn.pad_sequence(rows, batch_first=True), torch.tensor([len(row) for row in rows])


def real(lengths):
    return (torch.arange(max(lengths)) < lengths[:, None])[..., None]


def mean(vectors, lengths):
    return (vectors * real(lengths)).sum(1) / lengths[:, None]


class Aoe(nn.Module):
    def __init__(self, vocabulary, classes):
        super().__init__()
        self.words = nn.Embedding(vocabulary, WIDTH)
        self.first, self.second = nn.Linear(WIDTH, 100), nn.Linear(100, 100)
        self.head = nn.Linear(100, classes)

    def forward(self, ids, lengths):
        return self.head(self.second(self.first(mean(self.words(ids), lengths)).relu()).relu())


class TextCnn(nn.Module):
    def __init__(self, vocabulary, classes):
        super().__init__()
        self.words = nn.Embedding(vocabulary, WIDTH)
        self.first, self.second, self.third = (
            nn.Conv1d(inputs, 50, 3, padding=1) for inputs in (WIDTH, 50, 50)
        )
        self.pooled, self.head = nn.Linear(50, 50), nn.Linear(50, classes)

    def forward(self, ids, lengths):
        vectors = self.words(ids)
        for layer in (self.first, self.second, self.third):
            vectors = layer((vectors * real(lengths)).mT).mT.relu()
        return self.head(self.pooled(mean(vectors, lengths)).relu())


class BiLstm(nn.Module):
    def __init__(self, vocabulary, classes):
        super().__init__()
        self.words = nn.Embedding(vocabulary, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, bidirectional=True)
        self.head = nn.Linear(2 * WIDTH, classes)

    def encode(self, ids, lengths):
        packed = rnn.pack_padded_sequence(self.words(ids), lengths, True, enforce_sorted=False)
        return rnn.pad_packed_sequence(self.lstm(packed)[0], True)[0]

    def forward(self, ids, lengths):
        return self.head(mean(self.encode(ids, lengths), lengths))


class LstmTagger(BiLstm):
    def __init__(self, vocabulary, classes):
        super().__init__(vocabulary, classes)
        self.classes = classes
        self.decoder = nn.LSTMCell(2 * WIDTH + classes + 1, 50)
        self.head = nn.Linear(50, classes)

    def forward(self, ids, lengths, tags=None):
        previous, state, logits = torch.full((len(ids),), self.classes), None, []
        for step, words in enumerate(self.encode(ids, lengths).unbind(1)):
            told = functional.one_hot(previous, self.classes + 1)
            state = self.decoder(torch.cat([words, told], 1), state)
            logits.append(self.head(state[0]))
            previous = logits[-1].argmax(1) if tags is None else tags[:, step]
        return torch.stack(logits, 1)[real(lengths)[..., 0]]


class Cnn(nn.Module):
    def __init__(self, height, width, classes):
        super().__init__()
        self.shape = (-1, 1, height, width)
        self.first, self.second = nn.Conv2d(1, 32, 5), nn.Conv2d(32, 64, 5)
        rows, columns = (((side - 4) // 2 - 4) // 2 for side in (height, width))
        self.third, self.head = nn.Linear(64 * rows * columns, 128), nn.Linear(128, classes)

    def forward(self, pixels, _lengths):
        images = pixels.view(self.shape) / 255
        for layer in (self.first, self.second):
            images = functional.max_pool2d(layer(images), 2).relu()
        return self.head(self.third(images.movedim(1, -1).flatten(1)).relu())


def as_ours(tensors):
    """Views of a twin's weights or gradients, under our names and in our order of dimensions."""
    found = {}
    for name, tensor in tensors.items():
        module, _, part = name.partition(".")
        if module in ("lstm", "decoder"):
            lstm = {"lstm": "backwards" if "reverse" in part else "forwards"}.get(module, module)
            side = "input" if "_ih" in part else "recurrent"
            name = f"{lstm}.{side}.{part.split('_')[0]}"
        if name == "decoder.input.weight":
            tensor, found["previous_tags"] = tensor[:, : 2 * WIDTH], tensor[:, 2 * WIDTH :].T
        found[name.replace("words.weight", "words")] = (
            tensor.movedim(1, -1) if tensor.dim() > 2 else tensor
        )
    return found


def copy_weights(ours, twin):
    weights = ours.weights()
    views = as_ours(twin.state_dict())
    assert views.keys() == weights.keys()
    for name, view in views.items():
        view.copy_(torch.from_numpy(weights[name]).view(view.shape))


def train_to_best(model, batches, logits, score, patience):
    """Adam over the batches, up to 100 times. Leaves the model at its first best `score()`."""
    optimizer = torch.optim.Adam(model.parameters(), fused=True)
    best, best_score, best_epoch = None, -1, 0
    for epoch in range(100):
        for inputs, labels in batches:
            optimizer.zero_grad()
            functional.cross_entropy(logits(inputs), labels).backward()
            optimizer.step()
        if (found := score()) > best_score:
            best, best_score, best_epoch = copy.deepcopy(model.state_dict()), found, epoch
        if epoch - best_epoch == patience:
            break
    model.load_state_dict(best)
