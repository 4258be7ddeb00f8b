"""Restates a question so that it stands alone, in the words of the collection that it is put to."""
