"""Reads PDF through PDFium."""

from dureader.files.pdf.reading import read_pdf

__all__ = ["read_pdf"]
