"""Fits the head that scores a table's cells by their labels, on IM-TQA's training set."""

from collections import Counter

import numpy as np

from dureader.logistic import save_heads
from dureader.query.parse import parse_query
from dureader.retrieval.cells import match_cells
from dureader.retrieval.rows import CELL_HEAD
from dureader.tables import Table
from model.fitting import fit_choice
from model.recipes.corpora.public import tables
from model.recipes.step import Job


def build_cell_head(job: Job) -> None:
    collection, groups, right = tables(job.data / "imtqa", Counter()).train, [], []
    for asked in collection.questions[: 50 if job.tiny else None]:
        document = collection.documents[asked.evidence[0].document]
        matches = match_cells(parse_query(asked.question), Table(document, document.blocks))
        if asked.answer and matches:
            groups.append(matches.features)
            right.append(np.array([cell[1:3] == asked.answer[1:] for cell in matches.cells]))
    save_heads(job.models / CELL_HEAD.name, {"cell": fit_choice(groups, right, 0.3)})
