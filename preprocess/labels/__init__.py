"""Locating reference answers in documents."""
