"""Every example is answered rightly by the default model, asked as the page asks it."""

import pytest

from dureader import Reader
from dureader.checking import Quote, read_checks
from serve.web.page.examples import QUESTIONS

CHECKS = read_checks(QUESTIONS)


@pytest.fixture(scope="module")
def default_site(start_site):
    with start_site(Reader.load()) as running:
        yield running


@pytest.mark.parametrize("check", CHECKS, ids=[one.kind for one in CHECKS])
def test_an_example(default_site, check):
    examples = default_site.call("/page/setup").json["examples"]
    assert {"kind": check.kind, "question": check.question} in examples["questions"]
    request = {"question": check.question, "documents": examples["documents"]}
    reply = default_site.call("/page/ask", request).json
    assert (reply["abstains"], reply["yesno"]) == (not check.answers, check.verdict)
    if check.answers:
        best = reply["answers"][0]
        assert check.accepts([Quote(best["text"], best["id"], None)]), best["text"]
        assert bool(best["table"]) == (check.kind == "table")
