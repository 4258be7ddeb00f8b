"""The routes that improve a service: users' marks, the questions asked, and the corrections."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from flask import Blueprint, Response, request
from werkzeug.exceptions import Conflict, Forbidden, NotFound

from dureader.checking import Check
from dureader.errors import InputError
from serve.collection import View
from serve.state import Correction, State, wording
from serve.web import access
from serve.web.schemas import CorrectionRequest, FeedbackRequest, read_request
from serve.web.service import Service

_LISTED, _EXPORTED = 1_000, 50_000
_DISTRACTORS = 4
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_Row = dict[str, Any]


def review_routes(service: Service) -> Blueprint:
    routes = Blueprint("review", __name__)

    @routes.post("/api/feedback")
    def feedback() -> _Row:
        body = read_request(FeedbackRequest)
        for view in access.views():
            if _state(view).mark(body.log_id, body.right, view.collection.name, view.filter):
                return {"log_id": body.log_id, "right": body.right}
        raise NotFound("log_id: the log has no such answer")

    @routes.get("/api/questions")
    @access.admin
    def questions() -> _Row | Response:
        view, form = access.view(request.args.get("collection")), _choice("format", "json", "xlsx")
        missed, limit = _choice("show", "all", "missed"), _LISTED if form == "json" else _EXPORTED
        _state(view)
        rows = view.questions(missed != "all", limit)
        corrections = {one.asked.wording: one.correction.id for one in view.entries() if one.answer}
        for row in rows:
            correction = corrections.get(wording(row["question"]))
            row |= {"last": _moment(row["last"]), "correction": correction}
        return {"questions": rows} if form == "json" else _workbook(rows)

    @routes.post("/api/corrections")
    @access.admin
    def correct() -> _Row:
        body = read_request(CorrectionRequest)
        _state(view := access.view(body.collection))
        added = view.correct(body.question.strip(), body.answer.strip(), body.source)
        return _listed(view, added, False)

    @routes.get("/api/corrections")
    @access.admin
    def corrections() -> _Row | Response:
        form, name = _choice("format", "json", "xlsx", *_LINES), request.args.get("collection")
        if form in _LINES:
            lines = (json.dumps(row, ensure_ascii=False) for row in _LINES[form](access.view(name)))
            body = "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")
            return Response(body, content_type="application/jsonl; charset=utf-8")
        views = [access.view(name)] if name else access.views()
        rows = [_listed(view, e.correction, not e.answer) for view in views for e in view.entries()]
        return {"corrections": rows} if form == "json" else _workbook(rows)

    @routes.delete("/api/corrections/<int:id>")
    @access.admin
    def remove(id: int) -> _Row:
        for view in access.views():
            for entry in view.entries():
                if entry.correction.id == id:
                    if not view.owns(entry.correction):
                        raise Forbidden("a key with wider rights wrote this correction")
                    view.collection.remove(id)
                    return {"id": id}
        raise NotFound("there is no such correction")

    return routes


def _state(view: View) -> State:
    if view.collection.state is None:
        raise Conflict("the server keeps no log and no corrections without --config")
    return view.collection.state


def _choice(name: str, *choices: str) -> str:
    """A parameter of the address. The first choice is its default."""
    if (value := request.args.get(name, choices[0])) not in choices:
        raise InputError(f"{name}: use one of {', '.join(choices)}")
    return value


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _listed(view: View, one: Correction, changed: bool) -> _Row:
    return {
        "id": one.id,
        "collection": view.collection.name,
        "question": one.question,
        "answer": one.answer,
        "source": one.source,
        "quotes": one.passage is not None,
        "changed": changed,
        "time": _moment(one.time),
    }


def _checks(view: View) -> Iterator[_Row]:
    """Lines for `dureader check`, which `dureader supervise` reads too."""
    for entry in view.entries():
        if entry.answer:
            one, room = entry.correction, Check.model_fields["max_length"].default
            row = {"question": one.question, "answers": [entry.answer.display_text]}
            files = [] if one.source is None else [str(one.source)]
            yield row | {"files": files, "max_length": max(room, 2 * len(one.answer))}


def _training(view: View) -> Iterator[_Row]:
    """Each quote in its passage, among other matches. A written answer has no place to learn."""
    for entry in view.entries():
        if (quote := entry.answer) and entry.correction.passage:
            question, start = entry.correction.question, quote.start - quote.context_start
            others = view.index.search(question, _DISTRACTORS)
            texts = [(one.title, one.text) for one in others if quote.text not in one.text]
            place = entry.correction.id % (len(texts) + 1)  # Or it would learn to take the first.
            texts.insert(place, (quote.title, quote.context))
            yield {
                "question_id": f"correction-{entry.correction.id}",
                "question": question,
                "documents": [{"title": title, "text": text} for title, text in texts],
                "answers": [quote.text],
                "answer_offsets": [[place, start, start + len(quote.text)]],
            }


_LINES = {"check": _checks, "training": _training}


def _workbook(rows: Sequence[_Row]) -> Response:
    """Unlike CSV, a workbook can say that =1+1 and 007 are text."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            value = WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", value))
            value.data_type, value.number_format = "s", "@"
        return value

    sheet.append(list(rows[0]) if rows else [])
    for row in rows:
        sheet.append(list(map(cell, row.values())))
    book.save(file)
    return Response(file.getvalue(), content_type=_WORKBOOK)
