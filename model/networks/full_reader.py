"""The paper's network with every head that the answering pipeline asks of a reader.

Beyond `Hierarchical`, it matches words softly by their characters' vectors, and gives each word's
place in the long answer and each passage's answerability and verdict. A passage also gets one more
slot in the softmax across passages, for "the answer is here, but is no short span".
"""

import paddle
from paddle import Tensor, nn
from paddle.nn import functional

from dureader.errors import InputError
from dureader.extractors.spans.settings import Settings
from dureader.extractors.spans.vocabulary import CHARACTER_SLOTS
from model.networks.base import Sizes, Text
from model.networks.hierarchical import Hierarchical, HierarchicalSettings
from model.networks.layers import AttentionPool, word_mask
from preprocess.config import Config

_VIEWS, _POWERS = CHARACTER_SLOTS + 1, (1, 4, 16)
_MATCHES = _VIEWS * len(_POWERS)
_UNUSED = ("direct", "across_documents", "ranking", "verification")


class FullReader(Hierarchical):
    def __init__(self, settings: HierarchicalSettings, sizes: Sizes) -> None:
        """Layers that feed the paper's start at zero, so trained weights of those can be taken."""
        super().__init__(settings, sizes)
        h = 2 * settings.hidden_size
        self.question_matches, self.passage_matches = _zeros(_MATCHES, h), _zeros(_MATCHES, h)
        self.coverage_pool, self.coverage = AttentionPool(h + _MATCHES), _zeros(h + _MATCHES, h)
        self.states_pool, self.inside = AttentionPool(h), nn.Linear(h, 1)
        self.passage_heads = nn.Sequential(nn.Linear(2 * h, h), nn.ReLU(), _zeros(h, 6))

    @classmethod
    def complete(cls, settings: HierarchicalSettings, config: Config) -> Settings:
        needed = settings.narrow and settings.fragment and settings.summary
        if not (needed and config.reading.characters and config.reading.features) or any(
            getattr(settings, name) for name in _UNUSED
        ):
            raise InputError(
                "full_reader needs reading.characters, reading.features and the model's narrow, "
                f"fragment and summary, and cannot have its {', '.join(_UNUSED)}"
            )
        return settings

    def forward(self, question: Text, passage: Text, owners: Tensor) -> tuple[Tensor, ...]:
        """A span network's outputs, then `Logits.inside` [N, P] and `Logits.passage` [N, 6]."""
        layers, mask, question_mask = self.hierarchy, word_mask(passage), word_mask(question)
        assert layers.fragment is not None and layers.summary is not None
        found, matched = self._matches(question, passage)
        asked = self._embed(question) + self.question_features(question.features)
        read = self._embed(passage) + self.passage_features(passage.features)
        asked = self.encoder(asked + self.question_matches(found), question.lengths)
        detail = self.encoder(read + self.passage_matches(matched), passage.lengths)

        mixed, attention = layers.mixing(asked, detail, question_mask)
        fragment = layers.fragment(mixed, mask, passage.lengths)
        states = layers.modelling(paddle.concat([detail, fragment], 2), passage.lengths)
        # No word of a passage can show what the passage lacks, so the question's words tell R.
        covered = self.coverage(self.coverage_pool(paddle.concat([asked, found], 2), question_mask))
        summary = layers.summary.feature(mixed, mask, passage.lengths) + covered
        shift = layers.summary.output(summary)
        logits = layers.output(states) + shift

        heads = self.passage_heads(paddle.concat([summary, self.states_pool(states, mask)], 2))
        long = heads[:, 0, :1] + shift.mean(2)
        whole = paddle.concat([long, heads[:, 0, 1:]], 1)
        return logits[:, :, 0], logits[:, :, 1], attention, self.inside(states).squeeze(2), whole

    def _matches(self, question: Text, passage: Text) -> list[Tensor]:
        """How near each word and its characters come to any on the other side: [N, L, 12] twice."""
        cosines = paddle.matmul(self._views(question), self._views(passage), transpose_y=True)
        sides = cosines.max(2), cosines.max(1)
        best = [functional.relu(side).reshape([0, -1, _VIEWS]) for side in sides]
        return [paddle.concat([side**power for power in _POWERS], 2) for side in best]

    def _views(self, text: Text) -> Tensor:
        """Each word's characters and their sum as unit vectors, or zeros: [N, 4 L, size]."""
        assert self.embedding.characters is not None
        vectors = self.embedding.characters(text.characters).detach()
        vectors = paddle.concat([vectors, vectors.sum(2, keepdim=True)], 2)
        real = word_mask(text).astype(vectors.dtype).unsqueeze([2, 3])
        scale = real / ((vectors * vectors).sum(3, keepdim=True) + 1e-6).sqrt()
        return (vectors * scale).reshape([0, -1, self.sizes.character_size])


def _zeros(inputs: int, outputs: int) -> nn.Linear:
    return nn.Linear(inputs, outputs, weight_attr=nn.initializer.Constant(0))
