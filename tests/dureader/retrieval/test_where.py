import json
from datetime import date

import pytest

from dureader import InputError
from dureader.files import extract
from dureader.retrieval import Index, build_index

RECORDS = [
    {"id": 7, "year": 2024, "open": True, "tags": ["甲", "乙"], "code": "007", "rate": 0.1},
    {"id": "x", "year": "2024", "open": False, "at": "2024-03-01T08:30:00", "title": "通知"},
    {"id": "y", "year": 2023.0, "open": 1, "tags": [], "code": 7, "at": None},
]
FILES = {
    "hr/rules/leave.md": "---\nyear: 2024\nat: 2024-03-01\nopen: true\n---\n年假为五天。",
    "it/leave.txt": "年假，年假，年假。",
    "faq.jsonl": "\n".join(json.dumps(record | {"text": "年假为十天。"}) for record in RECORDS),
}
RULES = "hr/rules/leave.md"


@pytest.fixture(scope="module", params=["stored", "given"])
def index(request, tmp_path_factory):
    if request.param == "given":
        return Index.of(
            [one for name, text in FILES.items() for one in extract(name, text.encode())]
        )
    folder = tmp_path_factory.mktemp("where")
    for name, text in FILES.items():
        (folder / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "docs" / name).write_text(text, encoding="utf-8")
    build_index([folder / "docs"], folder / "index")
    return Index.load(folder / "index")


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ({}, {RULES, "it/leave.txt", 7, "x", "y"}),
        ({"path": "hr/*"}, {RULES}),
        ({"path": "leave.*"}, set()),
        ({"path": ["*.txt", "?"]}, {"it/leave.txt", 7, "x", "y"}),
        ({"path": "faq.jsonl", "year": "2024"}, {7, "x"}),
        ({"year": 2024}, {RULES, 7, "x"}),
        ({"year": ["2023", "sNaN", "1e999999999"]}, {"y"}),
        ({"rate": "0.10"}, {7}),
        ({"code": "007"}, {7, "y"}),
        ({"code": "7"}, {"y"}),
        ({"open": True}, {RULES, 7}),
        ({"open": "False"}, {"x"}),
        ({"open": 1}, {"y"}),
        ({"tags": "乙"}, {7}),
        ({"at": date(2024, 3, 1)}, {RULES, "x"}),
        ({"at": "2024-03-01 08:30"}, {"x"}),
        ({"at": "None"}, set()),
        ({"id": "7"}, {7}),
        ({"title": "通知"}, {"x"}),
        ({"unheard": "of"}, set()),
    ],
)
def test_which_documents_a_filter_leaves(index, where, ids):
    assert {hit.id for hit in index.search("年假", 9, where=where)} == ids
    assert {passage.document.id for passage in index.within(where).passages()} == ids


def test_it_filters_before_ranking_and_changes_no_score(index):
    hits = index.search("年假", 9)
    assert index.search("年假", 1, where={"path": str(hits[-1].id)}) == hits[-1:]


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("hr/*", "must map keys"),
        ({"path": 3}, "where.path must be a glob"),
        ({"year": {"over": 3}}, "where.year must be"),
        ({"year": None}, "where.year must be"),
        ({"year": []}, "where.year must be"),
        ({"": 1}, "each key"),
        ({"path": "*" * 2000}, "limit"),
        ({"year": list(range(2000))}, "at most"),
    ],
)
def test_a_bad_filter_is_named(index, where, cause):
    with pytest.raises(InputError, match=cause):
        index.search("年假", where=where)
