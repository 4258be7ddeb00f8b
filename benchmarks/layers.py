"""The paper's fragment and summary layers on top of the encoder's frozen last states.

The questions are the ablation's dev set, which the encoder never trained on. Each variant trains a
span head under one softmax across passages, on half of them, and is scored on the other half.
Two rows are controls: `inside` is the encoder's own head for long answers, untrained here, and
`dense` is a hidden layer that sees one token at a time.
"""

from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from tqdm import tqdm

from dureader.data.questions import read_questions
from dureader.reading.encoder.model import Encoder
from dureader.reading.readings import Reading
from dureader.reading.saved import MEANING
from dureader.records import Question
from dureader.scoring import AnswerSet, Scorer, evaluate
from model.networks.hierarchical import Fragment, Summary
from model.networks.layers import MASKED, seed_everything
from model.weights import read_weights

import paddle  # isort: skip  (`model` sets up the CPU before Paddle loads.)

_VARIANTS = {
    "head": (),
    "dense": ("dense",),
    "fragment": ("fragment",),
    "summary": ("fragment", "summary"),
}
_BATCH, _RATE, _HEAD_RATE = 8, 3e-4, 3e-3


class Read(NamedTuple):
    question: Question
    passages: list[Reading]


class Top(paddle.nn.Layer):
    """Starts as the encoder's own span head, with its relevance as each passage's score."""

    def __init__(self, layers: tuple[str, ...]) -> None:
        super().__init__()
        head = read_weights(MEANING)["output.weight"][:, :2]
        self.head, self.prior = paddle.nn.Linear(len(head), 2), paddle.nn.Linear(2, 2)
        self.head.weight.set_value(np.ascontiguousarray(head))
        self.prior.weight.set_value(np.full((2, 2), 0.25, np.float32))
        self.fragment = Fragment(len(head), highway_layers=1) if "fragment" in layers else None
        self.summary = Summary(len(head), 100, dropout=0) if "summary" in layers else None
        self.dense = _dense(len(head)) if "dense" in layers else None
        last = [self.fragment.to_left, self.fragment.to_right] if self.fragment else []
        for layer in [*last, self.summary.output] if self.summary else last:
            layer.weight.set_value(np.zeros(layer.weight.shape, np.float32))

    def forward(self, passages: list[Reading]) -> paddle.Tensor:
        """Start and end logits, [K, T, 2]."""
        sizes = np.array([len(one.offsets) for one in passages])
        real = np.arange(sizes.max()) < sizes[:, None]
        padded = np.zeros((*real.shape, self.head.weight.shape[0]), np.float32)
        padded[real] = np.concatenate([one.states for one in passages])
        scores = np.array([[[one.relevance, one.answerable]] for one in passages], np.float32)
        states, mask, lengths, scores = map(paddle.to_tensor, (padded, real, sizes, scores))
        states = states + self.dense(states) if self.dense else states
        logits = self.head(self.fragment(states, mask, lengths) if self.fragment else states)
        if self.summary:
            logits += self.summary(states, mask, lengths)
        return logits + self.prior(scores) + MASKED * (~mask).astype("float32").unsqueeze(2)


def _dense(size: int) -> paddle.nn.Layer:
    last = paddle.nn.Linear(size, size, weight_attr=paddle.nn.initializer.Constant(0))
    return paddle.nn.Sequential(paddle.nn.Linear(size, size), paddle.nn.ReLU(), last)


def fit(top: Top, examples: list[Read], epochs: int) -> None:
    heads = [*top.head.parameters(), *top.prior.parameters()]
    for weight in heads:
        weight.optimize_attr["learning_rate"] = _HEAD_RATE / _RATE
    adam, steps = paddle.optimizer.Adam(_RATE, parameters=top.parameters()), epochs * len(examples)
    for step, (question, passages) in enumerate(tqdm(examples * epochs, leave=False, disable=None)):
        document, start, end = question.answer_offsets[0]
        first, last = passages[document].offsets.T
        logits = top(passages)
        inside = np.flatnonzero((first < end) & (last > start)) + document * logits.shape[1]
        if len(inside):
            wanted = paddle.to_tensor(inside[[0, -1]])
            paddle.nn.functional.cross_entropy(logits.reshape([-1, 2]).T, wanted).backward()
        if step % _BATCH == _BATCH - 1:
            adam.set_lr(_RATE * (1 - step / steps))
            adam.step()
            adam.clear_grad()


def answer(top: Top, question: Question, passages: list[Reading]) -> AnswerSet:
    with paddle.no_grad():
        logits = top(passages).numpy()
    spans = logits[:, :, None, 0] + logits[:, None, :, 1] + np.tri(logits.shape[1], k=-1) * MASKED
    document, first, last = np.unravel_index(spans.argmax(), spans.shape)
    offsets = passages[document].offsets
    return AnswerSet((question.documents[document].text[offsets[first, 0] : offsets[last, 1]],))


def marked(question: Question, passages: list[Reading]) -> AnswerSet:
    """The run of tokens with the greatest sum of `inside`, in the most relevant passage."""
    document = int(np.argmax([one.relevance for one in passages]))
    offsets, inside = passages[document].offsets, passages[document].inside
    sums = np.cumsum(inside)
    runs = sums - (sums - inside)[:, None] + np.tri(len(sums), k=-1) * MASKED
    first, last = np.unravel_index(runs.argmax(), runs.shape)
    return AnswerSet((question.documents[document].text[offsets[first, 0] : offsets[last, 1]],))


@click.command()
@click.argument("questions", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--count", type=click.IntRange(2), default=1400, show_default=True)
@click.option("--epochs", type=click.IntRange(1), default=2, show_default=True)
def main(questions: Path, count: int, epochs: int) -> None:
    """QUESTIONS is labelled.dev.jsonl, which `dureader experiment ablation` leaves in .shared."""
    encoder, read = Encoder.load(MEANING, "int8", 1), []
    for one in tqdm(list(read_questions(questions))[:count], "Reading", leave=False, disable=None):
        rows = [("", [(document.text, 0)]) for document in one.documents]
        read.append(Read(one, encoder.read(one.text, rows)))
    train, test, before = read[::2], read[1::2], None
    wanted = {str(q.id): AnswerSet(q.answers, type=str(q.type)) for q, _ in test}
    answers = {"inside": {str(one.question.id): marked(*one) for one in test}}
    for name, layers in _VARIANTS.items():
        seed_everything(0)
        fit(top := Top(layers), train, epochs)
        answers[name] = {str(one.question.id): answer(top, *one) for one in test}
    for name, found in answers.items():
        report, before = evaluate(found, wanted, Scorer(), before), found
        for kind, part in {"all": report, **report["by_type"]}.items():
            line = f"{name:9} {kind:12} {part['count']:5}  ROUGE-L {part['rouge_l']:.1f}"
            for gain in filter(None, [part.get("differences", {}).get("rouge_l")]):
                line += ", over the last {gain:+.1f} ({low:+.1f} to {high:+.1f})".format(**gain)
            click.echo(line)


if __name__ == "__main__":
    main()
