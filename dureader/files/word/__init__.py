"""Reads Word's .docx files, straight from their XML."""

from dureader.files.word.body import read_word

__all__ = ["read_word"]
