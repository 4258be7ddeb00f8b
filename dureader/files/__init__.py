"""Turns users' files into text, and answers from that text with file and page."""

from dureader.files.answering import answer_sources
from dureader.files.formats import SUFFIXES, extract
from dureader.files.limits import Limits

__all__ = ["SUFFIXES", "Limits", "answer_sources", "extract"]
