"""The built-in model's network in PyTorch, weight for weight, for a GPU that has no Paddle.

It is `hierarchical` with `narrow` and one encoder and one highway layer. Its attributes have the
Paddle network's names, so that `save` can write a model that Paddle opens.
"""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from dureader.reading.inputs import Row, collate
from dureader.reading.saved import WEIGHTS
from dureader.storage import write_arrays


def linear(inputs, outputs):
    return nn.Linear(inputs, outputs, bias=False)


class BiLSTM(nn.Module):
    """Two one-way LSTMs, which cuDNN runs many times faster than a packed two-way one."""

    def __init__(self, width, hidden, dropout):
        super().__init__()
        self.cell_fw, self.cell_bw = (nn.LSTM(width, hidden, batch_first=True) for _ in range(2))
        self.dropout = nn.Dropout(dropout)

    def forward(self, x, mask):
        index = torch.arange(x.shape[1], device=x.device)
        mirror = ((mask.sum(1, keepdim=True) - 1 - index) % x.shape[1])[..., None]
        backward = self.cell_bw(x.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        return self.dropout(torch.cat([self.cell_fw(x)[0], backward], 2))


class Pool(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.score = linear(width, 1)

    def forward(self, x, mask):
        return self.score(x).squeeze(2).masked_fill(~mask, -1e4).softmax(1).unsqueeze(1) @ x


class Fragment(nn.Module):
    def __init__(self, h):
        super().__init__()
        self.from_left, self.from_right = nn.Linear(2 * h, h), linear(2 * h, h)
        highway = nn.ModuleDict({"gate": nn.Linear(h, h), "transform": nn.Linear(h, h)})
        self.highways = nn.ModuleList([highway])
        self.to_left, self.to_right = linear(h, 2 * h), linear(h, 2 * h)
        self.bias = nn.Parameter(torch.zeros(h))

    def forward(self, mixed, mask):
        rows, length, h = mixed.shape
        count = (length + 3) // 2
        filled = functional.pad(mixed * mask[..., None], (0, 0, 0, 2 * count - length))
        pairs = filled.reshape(rows, count, 2 * h)
        x = self.from_left(pairs[:, :-1]) + self.from_right(pairs[:, 1:])
        [highway] = self.highways
        x = x + highway.gate(x).sigmoid() * (highway.transform(x).relu() - x)
        real = 2 * torch.arange(1, count, device=x.device) < mask.sum(1, keepdim=True).clip(min=3)
        x = x * real[..., None]
        left = functional.pad(self.to_left(x), (0, 0, 0, 1))
        right = functional.pad(self.to_right(x), (0, 0, 1, 0))
        return (left + right).reshape(rows, -1, h)[:, :length] + self.bias + mixed


class Twin(nn.Module):
    def __init__(self, words, characters, features, settings):
        """`characters` is None for a model that reads words alone."""
        super().__init__()
        hidden, dropout = settings["hidden_size"], settings["dropout"]
        h, width = 2 * hidden, words.shape[1]
        table = nn.Embedding.from_pretrained
        self.embedding = nn.ModuleDict({"words": table(torch.tensor(words), freeze=False)})
        if characters is not None:
            frozen = not settings.get("tune_characters")
            self.embedding["characters"] = table(torch.tensor(characters), freeze=frozen)
            width += 3 * characters.shape[1]
        self.dropout = nn.Dropout(dropout)
        self.input_map = nn.Linear(width, h)
        self.question_features, self.passage_features = linear(features, h), linear(features, h)
        self.encoder = BiLSTM(h, hidden, dropout)
        self.hierarchy = upper = nn.ModuleDict()
        upper["mixing"] = nn.ModuleDict({"pool": Pool(h), "projection": nn.Linear(5 * h, h)})
        upper["modelling"], upper["output"] = BiLSTM(2 * h, hidden, dropout), linear(h, 2)
        if settings.get("fragment", True):
            upper["fragment"] = Fragment(h)
        if settings.get("summary", True):
            parts = {"pool": Pool(h), "map": linear(h, h), "output": linear(h, 2)}
            upper["summary"] = nn.ModuleDict({"lstm": BiLSTM(h, hidden, dropout), **parts})
        for name, weight in self.named_parameters():
            if weight.dim() > 1 and not name.startswith("embedding"):
                nn.init.xavier_uniform_(weight)

    def encode(self, batch, name):
        words, characters, features, lengths = (
            torch.from_numpy(batch[f"{name}_{field}"]).to(self.input_map.weight.device)
            for field in ("words", "characters", "features", "lengths")
        )
        x = self.embedding.words(words)
        if "characters" in self.embedding:
            x = torch.cat([x, self.embedding.characters(characters).flatten(2)], 2)
        x = self.input_map(self.dropout(x)) + getattr(self, f"{name}_features")(features)
        mask = torch.arange(x.shape[1], device=x.device) < lengths[:, None]
        return self.encoder(x, mask), mask

    def forward(self, batch):
        """Logits [N, P, 2], masked, and the attention [N, P, Q]."""
        upper = self.hierarchy
        asked, question_mask = self.encode(batch, "question")
        detail, mask = self.encode(batch, "passage")
        attention = (detail @ asked.mT).masked_fill(~question_mask[:, None], -1e4).softmax(2)
        aligned = attention @ asked
        whole = upper.mixing.pool(asked, question_mask).expand_as(detail)
        joined = torch.cat([detail, aligned, whole, detail * aligned, detail * whole], 2)
        mixed = upper.mixing.projection(joined).relu()
        fragment = upper.fragment(mixed, mask) if "fragment" in upper else mixed
        logits = upper.output(upper.modelling(torch.cat([detail, fragment], 2), mask))
        if "summary" in upper:
            pooled = upper.summary.pool(upper.summary.lstm(mixed, mask), mask)
            logits = logits + upper.summary.output(upper.summary.map(pooled))
        return logits.masked_fill(~mask[..., None], -1e4), attention

    @torch.no_grad()
    def graph(self, batch):
        logits, attention = (output.cpu().numpy() for output in self(batch))
        return logits[..., 0], logits[..., 1], attention

    def save(self, folder):
        weights = {}
        for name, parameter in self.named_parameters():
            value = parameter.detach().cpu().numpy()
            if ".cell_" in name:
                backward = "_reverse" if ".cell_bw." in name else ""
                name = name.replace("cell_fw", "stack.0").replace("cell_bw", "stack.0") + backward
            elif not name.startswith("embedding"):
                value = value.T
            weights[name] = value
        write_arrays(folder / WEIGHTS, weights)


def batch_loss(network, examples, labels):
    """The mean of model/span/loss.py's loss, over all references and with "no answer"."""
    rows = [Row(e, p) for e, one in enumerate(examples) for p in range(len(one.passages))]
    logits, _ = network(collate(examples, rows))
    width, most = logits.shape[1], max(row.passage for row in rows) + 1
    table = logits.new_full((len(examples), most, width, 2), -1e4)
    table[tuple(torch.tensor(rows).T)] = logits
    table = functional.pad(table.flatten(1, 2), (0, 0, 1, 0))  # "No answer" is 0.
    target = np.zeros(table.shape, np.float32)
    for e, own in enumerate(labels):
        target[e, 0] = not own
        for passage, start, end, quality in own:
            weight = quality / sum(label.quality for label in own)
            target[e, [passage * width + start + 1, passage * width + end], [0, 1]] += weight
    return -(table.log_softmax(1) * torch.from_numpy(target).to(table.device)).sum() / len(labels)


def fit(network, store, settings):
    """As model/training does, under its linear schedule."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    adam = torch.optim.Adam(weights, settings.learning_rate, fused=True)
    averages = [weight.detach().clone() for weight in weights]
    generator, size = np.random.default_rng(settings.seed), settings.batch_size
    order = np.concatenate([generator.permutation(len(store)) for _ in range(settings.epochs)])
    for step, start in enumerate(range(0, len(order), size)):
        done, batch = (start + size / 2) / (len(order) + size), order[start : start + size]
        adam.param_groups[0]["lr"] = settings.learning_rate * min(done / 0.03, (1 - done) / 0.97)
        batch_loss(network, [*map(store.example, batch)], [*map(store.labels, batch)]).backward()
        nn.utils.clip_grad_norm_(weights, settings.clip_norm)
        adam.step()
        adam.zero_grad()
        with torch.no_grad():
            torch._foreach_lerp_(averages, weights, 1 - min(settings.average, step / (step + 9)))
    for weight, average in zip(weights, averages, strict=True):
        weight.data.copy_(average)
    network.eval()
