"""Fits the head that scores a table's cells by their labels, on IM-TQA's training set."""

from collections import Counter
from pathlib import Path

import numpy as np

from dureader.logistic import Head
from dureader.query.parse import parse_query
from dureader.retrieval.cells import match_cells
from dureader.tables import Table
from model.fitting import fit_choice
from model.recipes.corpora.public import tables


def fit_cell_head(data: Path) -> Head:
    collection, groups, right = tables(data / "imtqa", Counter()).train, [], []
    for asked in collection.questions:
        document = collection.documents[asked.evidence[0].document]
        matches = match_cells(parse_query(asked.question), Table(document, document.blocks))
        if asked.answer and matches:
            groups.append(matches.features)
            right.append(np.array([cell[1:3] == asked.answer[1:] for cell in matches.cells]))
    return fit_choice(groups, right, 0.3)
