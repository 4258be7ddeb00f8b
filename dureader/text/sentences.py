"""Where sentences start and end, in text as its author wrote it."""

import re

# A line of tick boxes answers the line before it, so the two are one sentence.
_SENTENCE = re.compile(
    r"\S(?:.*?(?:[。！？]+[”’」』）)]*|(?<=[^\W\d])[.!?](?=\s))|.*\S)?"
    r"(?:\s{1,4}[□☐☑☒■√✓✔][^\s□☐☑☒■√✓✔]{0,8}[ \u3000]*[□☐☑☒■√✓✔].{0,30}(?<=\S)(?!.*\S))?"
)


def sentences(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The range of each sentence in `text[start:end]`, without the white space around it."""
    found = _SENTENCE.finditer(text, start, len(text) if end is None else end)
    return [one.span() for one in found]
