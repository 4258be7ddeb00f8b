"""Rebuilds a document from characters and rules on pages, which is all that a PDF or a scan has.

Lengths are in points, measured from the left and down the page as its text runs.
"""
