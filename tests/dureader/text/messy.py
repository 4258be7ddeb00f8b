"""Text as it comes from forums and editors, for property tests."""

from hypothesis import strategies as st

PIECES = [
    *(
        "北京",
        "是",
        "中国的首都",
        "臺灣的鐵路",
        "怎么煮米饭",
        "。",
        "，",
        "？",
        "”",
        "iPhone 15",
        "3.5",
    ),
    *("<p>", "</p>", "<br/>", '<img src="a.png">', "<strong>", "</STRONG>", "<vector>", "a<b"),
    *("&nbsp;", "&amp;", "&amp;lt;", "&#20013;", "&#x1F600;", "&#xD800;", "&#1;", "&nvlt;", "&x;"),
    *("\r\n", "\n", "\r", "\t", " ", "\u3000", "\u200b", "\ufeff", "\x00", "\x1c", "\u2028"),
    *("😀", "👨‍👩‍👧", "𠮷", "\ud83d", "\udc00", "ＡＢＣ１２", "İ", "ß", "ﬁ", "㍿", "e\u0301"),
]

messy_text = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
