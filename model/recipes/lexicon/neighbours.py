"""Each word's nearest targets, and what the networks are told of words and of such pairs."""

import numpy as np
import torch

from model.recipes.lexicon.words import Words

NEAREST = 48
_DIRECTIONS, _KEPT_DIRECTIONS = 380, 96  # The last few are empty after a layer norm.


class Space:
    def __init__(self, words: Words, vectors: np.ndarray) -> None:
        self.words = words
        centred = torch.from_numpy(vectors - vectors.mean(0))
        variances, axes = torch.linalg.eigh(centred.T @ centred / len(centred))
        variances, turned = variances.flip(0)[:_DIRECTIONS], centred @ axes.flip(1)[:, :_DIRECTIONS]
        # As they are, half whitened and whitened. Whitening tells near words apart.
        self._plain, self._half, self._white = (
            torch.nn.functional.normalize(turned / variances**power) for power in (0, 0.25, 0.5)
        )
        self.directions = 10 * self._white[:, :_KEPT_DIRECTIONS]
        self._targets = torch.from_numpy(np.flatnonzero(words.is_target))
        self._target_vectors = self._half[self._targets].bfloat16()
        english = np.array([word.isascii() for word in words.texts])
        lengths = np.array([len(word) for word in words.texts]) * ~english
        columns = [
            centred.norm(dim=1).numpy() - 3,  # Words that say little lie near the mean.
            np.log(words.frequencies + 20) / 2 - 3,
            lengths == 1,
            lengths > 2,
            english,
        ]
        self.features = torch.tensor(np.stack(columns, 1), dtype=torch.float32)
        spelt = ["" if word.isascii() else word for word in words.texts]
        self._spelling = torch.from_numpy(np.array(spelt, "U4").view(np.int32).reshape(-1, 4))

    def nearest(self, sources: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The neighbours [S, NEAREST] of some words, and each pair's features [S, NEAREST, F]."""
        cosines = self._half[sources].bfloat16() @ self._target_vectors.T
        cosines[sources[:, None] == self._targets] = -1
        closeness, places = cosines.topk(NEAREST)
        found = self._targets[places]
        own, other = self._spelling[sources][:, None], self._spelling[found]
        same = (own[..., :, None] == other[..., None, :]) & (own[..., :, None] > 0)
        columns = [
            5 * (self._plain[found] @ self._plain[sources, :, None])[..., 0] - 3.5,
            5 * (self._white[found] @ self._white[sources, :, None])[..., 0] - 2,
            torch.arange(NEAREST).log1p().expand(found.shape) - 2.5,
            5 * closeness.float().mean(1, keepdim=True).expand(found.shape) - 2.75,
            same.any(-1).any(-1),
            (same.any(-2) | (other == 0)).all(-1) & (other[..., 0] > 0),  # It is part of the word.
            (same.any(-1) | (own == 0)).all(-1) & (own[..., 0] > 0),  # The word is part of it.
        ]
        both = [self.features[sources, None].expand(-1, NEAREST, -1), self.features[found]]
        return found, torch.cat([torch.stack([one.float() for one in columns], -1), *both], -1)
