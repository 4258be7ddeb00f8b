"""Adam with its schedule, loss scaling and weight averaging, as one resumable state."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np
import paddle
from paddle import Tensor, nn

from model.training.parallel import Group
from preprocess.config import TrainSettings

_WARM_UP = 0.03
_DIRECT_STEPS_PER_EPOCH = 25
_SCALER_STATE = ("scale", "incr_count", "decr_count")


def learning_rate(settings: TrainSettings, step: int, steps_per_epoch: int) -> float:
    rise = min((step + 1) / max(settings.warm_up, 1), 1) ** 2
    return settings.learning_rate * rise * _schedule(settings, step, steps_per_epoch)


def direct_rate(settings: TrainSettings, step: int, steps_per_epoch: int) -> float:
    """Over more updates, smaller steps cover the same distance with less noise."""
    slowed = min((_DIRECT_STEPS_PER_EPOCH / steps_per_epoch) ** 0.5, 1)
    return settings.direct_rate * slowed * _schedule(settings, step, steps_per_epoch)


def _schedule(settings: TrainSettings, step: int, steps_per_epoch: int) -> float:
    if settings.schedule == "halve":
        return 0.5 ** (step // steps_per_epoch // settings.halve_every)
    done = (step + 0.5) / (settings.epochs * steps_per_epoch)
    return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


class Optimiser:
    def __init__(self, network: nn.Layer, settings: TrainSettings) -> None:
        self._settings = settings
        self._parameters = {n: p for n, p in network.named_parameters() if p.trainable}
        self._direct = [p for n, p in self._parameters.items() if n.startswith("direct.")]
        self._adam = paddle.optimizer.Adam(
            settings.learning_rate,
            parameters=list(self._parameters.values()),
            weight_decay=settings.l2 or None,
            grad_clip=nn.ClipGradByGlobalNorm(settings.clip_norm) if settings.clip_norm else None,
        )
        self._half = settings.mixed_precision and paddle.get_device().startswith("gpu")
        self._scaler = paddle.amp.GradScaler(enable=self._half)
        averaged = self._parameters if settings.average else {}
        self._averages = {name: parameter.numpy() for name, parameter in averaged.items()}

    def precision(self) -> AbstractContextManager[None]:
        """The context of a training forward pass. LSTMs stay in full precision."""
        return paddle.amp.auto_cast(enable=self._half, custom_black_list={"rnn"})

    def backward(self, loss: Tensor) -> None:
        self._scaler.scale(loss).backward()

    def update(self, step: int, steps_per_epoch: int, group: Group) -> None:
        group.add_up_gradients(list(self._parameters.values()))
        rate, direct = (
            f(self._settings, step, steps_per_epoch) for f in (learning_rate, direct_rate)
        )
        self._adam.set_lr(rate)
        for parameter in self._direct:
            parameter.optimize_attr["learning_rate"] = direct / rate if rate else 0.0
        self._scaler.step(self._adam)
        self._scaler.update()
        self._adam.clear_grad()
        # A shorter memory at first, or the average would hold on to the random initial weights.
        decay = min(self._settings.average, step / (step + 9))
        for name, average in self._averages.items():
            average += (1 - decay) * (self._parameters[name].numpy() - average)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Inside the block, the network has the averaged weights, if they are kept."""
        live = {name: self._parameters[name].numpy() for name in self._averages}
        self._assign(self._averages)
        try:
            yield
        finally:
            self._assign(live)

    def state(self) -> dict[str, np.ndarray]:
        scaler = self._scaler.state_dict()
        return {
            **{f"scaler/{name}": np.atleast_1d(scaler[name]) for name in _SCALER_STATE if scaler},
            **{f"weight/{name}": value.numpy() for name, value in self._parameters.items()},
            **{f"average/{name}": value for name, value in self._averages.items()},
            **{f"adam/{name}": value.numpy() for name, value in self._moments().items()},
        }

    def restore(self, state: dict[str, np.ndarray]) -> None:
        # Adam makes its moments on its first step, which this one forces. All is then overwritten.
        paddle.add_n([parameter.sum() for parameter in self._parameters.values()]).backward()
        self._adam.step()
        self._adam.clear_grad()
        self._assign({name: state[f"weight/{name}"] for name in self._parameters})
        self._averages = {name: state[f"average/{name}"].copy() for name in self._averages}
        for name, moment in self._moments().items():
            moment.set_value(state[f"adam/{name}"])
        if "scaler/scale" in state:
            scale, *counts = (state[f"scaler/{name}"] for name in _SCALER_STATE)
            saved = dict(
                zip(_SCALER_STATE, (scale, *(int(count[0]) for count in counts)), strict=True)
            )
            self._scaler.load_state_dict(self._scaler.state_dict() | saved)

    def _moments(self) -> dict[str, Tensor]:
        """Adam's state under our names. Paddle's own depend on what else the process has built."""
        ours = {parameter.name: name for name, parameter in self._parameters.items()}
        moments = {}
        for key, value in self._adam.state_dict().items():
            for kind in ("moment1", "moment2", "beta1_pow_acc", "beta2_pow_acc"):
                owner, _, _ = key.partition(f"_{kind}_")
                if owner in ours:
                    moments[f"{ours[owner]}/{kind}"] = value
        return moments

    def _assign(self, weights: dict[str, np.ndarray]) -> None:
        for name, value in weights.items():
            self._parameters[name].set_value(value)
