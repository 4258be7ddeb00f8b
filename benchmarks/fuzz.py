"""Fuzzes our own parsing code: nothing but `InputError` may escape, and blocks must be in order.

`python -m benchmarks.fuzz -max_total_time=600` needs atheris, and takes libFuzzer's options.
"""

import io
import sys
import tempfile
import zipfile
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["dureader"]):
    import dureader.files.excel
    import dureader.files.markdown
    import dureader.files.pdf
    import dureader.files.slides
    import dureader.files.word  # noqa: F401
    from benchmarks.office_files import GRID, LINE, PARAGRAPH, ROW, docx, pdf
    from benchmarks.shapes import CASES, slides, xlsx
    from dureader import InputError
    from dureader.documents import Document, Kind
    from dureader.files import Limits, extract
    from dureader.files.number_formats import shown
    from dureader.files.structure import structured
    from dureader.retrieval.passages import split

_TARGETS = [".txt", ".md", ".html", ".jsonl", ".csv", ".xlsx", ".pptx", ".xls", "string", "format"]
_WRAPPERS = {".docx": docx, ".pdf": lambda operators: pdf(operators, 2)}
_TARGETS += _WRAPPERS
_PARTS = {".xlsx": "xl/worksheets/sheet1.xml", ".pptx": "ppt/slides/slide1.xml"}
_LIMITS = Limits(characters=100_000, blocks=20_000)
_WORDS = [
    *"第一章 第十条 之一 一、 （一） 1. 7.9 7.10 ① 问： 答： ？ 。 ： 目录 …… 问题 答案".split(),  # noqa: SIM905
    *"``` --- === ** ::: !!! {#a} [^1]: |-|-| rowspan=2 colspan=3 hidden href=#a <!-- -->".split(),  # noqa: SIM905
    *(
        f"<{end}{tag}>"
        for end in ("", "/")
        for tag in "table tr td th thead ol li dd h2 pre sup span script title mfrac".split()  # noqa: SIM905
    ),
    *("\n\n", "\r\n", "\t", "\u3000", "\ufeff", "&nbsp;", "[h]", "0.0%", "E+", "[>1]", "yyyy"),
]


@cache
def _members(suffix: str) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(xlsx(2, True) if suffix == ".xlsx" else slides(1))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _packed(suffix: str, part: bytes) -> bytes:
    """Mutations of a whole archive would only ever fail its checksums."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in (_members(suffix) | {_PARTS[suffix]: part}).items():
            archive.writestr(name, content)
    return stream.getvalue()


def check(data: bytes) -> None:
    """The first byte chooses the target."""
    target, content = _TARGETS[data[0] % len(_TARGETS) if data else 0], data[1:]
    text = content.decode(errors="ignore")
    documents = []
    if target == "format":
        for value in (0.0, -1.5, 45356.75, 1e300, float("nan")):
            shown(value, text)
    elif target == "string":
        documents = [structured(Document(content.decode(errors="surrogateescape")))]
    else:
        if target in _WRAPPERS:
            content = _WRAPPERS[target](text)
        elif target != ".xls":
            content = _packed(target, content) if target in _PARTS else text.encode()
        with suppress(InputError):
            documents = extract(f"a{target}", content, "utf-8", _LIMITS)
    for document in documents:
        blocks = document.blocks
        assert all(0 <= block.start <= block.end <= len(document.text) for block in blocks)
        assert all(one.start <= other.start for one, other in pairwise(blocks))
        leaves = [block for block in blocks if block.kind < Kind.ARTICLE or block.kind == Kind.CELL]
        assert all(one.end <= other.start for one, other in pairwise(leaves))
        for passage in split(document):
            assert passage.searchable


def _write_seeds(folder: Path) -> None:
    seeds = [(suffix, _members(suffix)[part]) for suffix, part in _PARTS.items()]
    seeds += [(".pdf", one.encode()) for one in (GRID, GRID.partition("ET")[0] + LINE * 3)]
    seeds += [(".docx", f"{PARAGRAPH}<w:tbl>{ROW * 2}</w:tbl>".encode())]
    for case in CASES:
        suffix = Path(case.name).suffix
        if suffix in _TARGETS and suffix not in (*_PARTS, *_WRAPPERS):
            content = case.make(2)
            seeds.append((suffix, content.encode() if isinstance(content, str) else content))
    for number, (suffix, content) in enumerate(seeds):
        (folder / str(number)).write_bytes(bytes([_TARGETS.index(suffix)]) + content)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        corpus, words = Path(scratch, "corpus"), Path(scratch, "words")
        corpus.mkdir()
        _write_seeds(corpus)
        escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in _WORDS)
        words.write_text("".join(f'"{word}"\n' for word in escaped), encoding="ascii")
        atheris.Setup([*sys.argv, f"-dict={words}", str(corpus)], check)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
