"""Fetches public data sets into folders that training reads. Needs no training library."""

from preprocess.download.catalogue import DATA_SETS, DataSet, Remote
from preprocess.download.folder import download

__all__ = ["DATA_SETS", "DataSet", "Remote", "download"]
