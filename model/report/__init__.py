"""Compares runs in one page of tables and figures."""
