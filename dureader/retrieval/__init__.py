"""Indexes a collection of files, and finds the passages that may answer a question."""

from dureader.retrieval.building import Update, build_index
from dureader.retrieval.index import Hit, Index

__all__ = ["Hit", "Index", "Update", "build_index"]
