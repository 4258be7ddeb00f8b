"""The Deep LSTM Reader (Hermann et al. 2015, Teaching Machines to Read and Comprehend).

One forward LSTM reads the passage, a delimiter and the question. Every layer sees the input, and
g joins every layer's last output. Our cells have no peepholes.
"""

import paddle
from paddle import Tensor, nn
from pydantic import PositiveInt

from model.networks.base import Sizes, Text
from model.networks.cells import CELLS, words_at
from model.networks.choosing import ChoiceSettings, ClozeNetwork


class DeepLSTMSettings(ChoiceSettings):
    layers: PositiveInt = 2


class DeepLSTM(ClozeNetwork):
    schema = DeepLSTMSettings

    def __init__(self, settings: DeepLSTMSettings, sizes: Sizes) -> None:
        hidden = settings.hidden_size
        super().__init__(settings, sizes, settings.layers * hidden)
        self.delimiter = self.create_parameter([1, 1, self.width])
        self.stack = nn.LayerList(
            CELLS[settings.cell](self.width + (hidden if i else 0), hidden, directions=1)
            for i in range(settings.layers)
        )

    def read(self, question: Text, passage: Text) -> Tensor:
        delimiter = self.delimiter.tile([len(question.lengths), 1, 1])
        padded = paddle.concat([self.embed(passage), delimiter, self.embed(question)], 1)
        # The delimiter moves up to the passage's last word, so that no padding lies between.
        places, ends = paddle.arange(padded.shape[1]), passage.lengths.unsqueeze(1)
        gaps = (places >= ends).astype("int64") * (passage.words.shape[1] - ends)
        text = words_at(padded, (places + gaps).clip(max=padded.shape[1] - 1))
        inputs, lengths, finals = text, passage.lengths + 1 + question.lengths, []
        for layer in self.stack:
            outputs = layer(inputs, lengths)
            inputs = paddle.concat([text, outputs], 2)
            finals.append(words_at(outputs, lengths.unsqueeze(1) - 1))
        return self.dropout(paddle.concat(finals, 2))
