"""The Deep LSTM Reader (Hermann et al. 2015, Teaching Machines to Read and Comprehend).

One forward LSTM reads the passage, a delimiter and the question. Every layer sees the input, and
g joins every layer's last output. Our cells have no peepholes.
"""

import paddle
from paddle import Tensor, nn
from pydantic import PositiveInt

from model.networks.base import Sizes, Text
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
            nn.LSTM(self.width + (hidden if i else 0), hidden) for i in range(settings.layers)
        )

    def read(self, question: Text, passage: Text) -> Tensor:
        delimiter = self.delimiter.tile([len(question.lengths), 1, 1])
        texts = self.embed(passage), paddle.concat([delimiter, self.embed(question)], 1)
        lengths = passage.lengths.astype("int32"), question.lengths.astype("int32") + 1
        inputs, finals = list(texts), []
        for lstm in self.stack:
            state = None  # Handed from the passage to the question, so no padding lies between.
            for part, text in enumerate(texts):
                outputs, state = lstm(inputs[part], state, lengths[part])
                inputs[part] = paddle.concat([text, outputs], 2)
                last = state[0]
            finals.append(last.transpose([1, 0, 2]))
        return self.dropout(paddle.concat(finals, 2))
