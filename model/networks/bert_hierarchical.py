"""The hierarchical reader with BERT in place of its embedding and encoding layers."""

import paddle
from paddle import Tensor, nn

from model.networks.base import Sizes, Text
from model.networks.bert import BertNetwork, BertSettings
from model.networks.hierarchical import Hierarchy, HierarchySettings


class BertHierarchicalSettings(BertSettings, HierarchySettings):
    pass


class BertHierarchical(BertNetwork):
    schema = BertHierarchicalSettings

    def __init__(self, settings: BertHierarchicalSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        self.whole_questions = settings.whole_questions
        self.bridge = nn.Linear(self.bert.width, 2 * settings.hidden_size)
        self.hierarchy = Hierarchy(settings)

    def forward(self, question: Text, passage: Text, owners: Tensor) -> tuple[Tensor, ...]:
        """tanh gives the states a BiLSTM's range, which the unscaled mixing attention needs."""
        asked, read = self.bert(question, passage)
        asked, read = paddle.tanh(self.bridge(asked)), paddle.tanh(self.bridge(read))
        return self.hierarchy(asked, read, question, passage, owners)
