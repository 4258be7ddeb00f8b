"""Turns users' files into text, and answers from that text with file and page."""

from dureader.files.answering import answer_sources, locate
from dureader.files.formats import SUFFIXES, extract
from dureader.files.source import Limits, Passage, Source

__all__ = ["SUFFIXES", "Limits", "Passage", "Source", "answer_sources", "extract", "locate"]
