"""The built-in model's network in PyTorch, for experiments on GPUs that Paddle cannot use."""

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils import rnn


class BiLSTM(nn.Module):
    def __init__(self, width, hidden, dropout):
        super().__init__()
        self.lstm = nn.LSTM(width, hidden, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x, lengths):
        packed = rnn.pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
        return self.dropout(rnn.pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0])


def pool(score, x, mask):
    return score(x).squeeze(2).masked_fill(~mask, -1e4).softmax(1).unsqueeze(1) @ x


class Twin(nn.Module):
    """`hierarchical` with `narrow`, one encoder layer and one highway layer."""

    def __init__(self, words, characters, features, settings):
        super().__init__()
        hidden, dropout = settings["hidden_size"], settings["dropout"]
        h = 2 * hidden
        self.settings = settings
        self.words = nn.Embedding.from_pretrained(torch.tensor(words), freeze=False)
        frozen = not settings.get("tune_characters")
        self.characters = nn.Embedding.from_pretrained(torch.tensor(characters), freeze=frozen)
        self.input = nn.Linear(words.shape[1] + 3 * characters.shape[1], h)
        self.features = nn.ModuleDict(
            {name: nn.Linear(max(features, 1), h, bias=False) for name in ("question", "passage")}
        )
        self.dropout = nn.Dropout(dropout)
        self.encoder, self.summary = BiLSTM(h, hidden, dropout), BiLSTM(h, hidden, dropout)
        self.modelling = BiLSTM(2 * h, hidden, dropout)
        self.question_pool, self.summary_pool = (nn.Linear(h, 1, bias=False) for _ in range(2))
        self.mix, self.gate, self.transform = nn.Linear(5 * h, h), nn.Linear(h, h), nn.Linear(h, h)
        self.down, self.up = nn.Conv1d(h, h, 4, 2), nn.ConvTranspose1d(h, h, 4, 2)
        self.output = nn.Linear(h, 2, bias=False)
        self.whole = nn.Sequential(nn.Linear(h, h, bias=False), nn.Linear(h, 2, bias=False))
        for name, weight in self.named_parameters():
            if weight.dim() > 1 and not name.startswith(("words", "characters")):
                nn.init.xavier_uniform_(weight)

    def encode(self, batch, name):
        words, characters, features, lengths = (
            torch.from_numpy(batch[f"{name}_{field}"]).to(self.input.weight.device)
            for field in ("words", "characters", "features", "lengths")
        )
        spelling = self.characters(characters.expand(-1, -1, 3)).flatten(2)
        x = self.input(self.dropout(torch.cat([self.words(words), spelling], 2)))
        mask = torch.arange(x.shape[1], device=x.device) < lengths[:, None]
        x = x + self.features[name](features)
        return self.encoder(x, torch.from_numpy(batch[f"{name}_lengths"])), mask

    def forward(self, batch):
        """Logits [N, P, 2], masked, and the attention [N, P, Q]."""
        asked, question_mask = self.encode(batch, "question")
        detail, mask = self.encode(batch, "passage")
        lengths = torch.from_numpy(batch["passage_lengths"])
        attention = (detail @ asked.mT).masked_fill(~question_mask[:, None], -1e4).softmax(2)
        aligned = attention @ asked
        whole = pool(self.question_pool, asked, question_mask).expand_as(detail)
        mixed = self.mix(torch.cat([detail, aligned, whole, detail * aligned, detail * whole], 2))
        fragment = mixed = mixed.relu() * mask[..., None]
        if self.settings.get("fragment", True):
            x = self.down(functional.pad(mixed.mT, (0, 3))).mT
            x = x + self.gate(x).sigmoid() * (self.transform(x).relu() - x)
            real = functional.pad(mask, (0, 3))[:, 2::2][:, : x.shape[1]].clone()
            real[:, 0] = True
            fragment = mixed + self.up((x * real[..., None]).mT).mT[:, : mixed.shape[1]]
        logits = self.output(self.modelling(torch.cat([detail, fragment], 2), lengths))
        if self.settings.get("summary", True):
            logits = logits + self.whole(pool(self.summary_pool, self.summary(mixed, lengths), mask))
        return logits.masked_fill(~mask[..., None], -1e4), attention
