"""The data sets, read as collections of documents with labelled questions."""
