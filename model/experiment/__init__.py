"""Runs a named set of configs and seeds on shared data."""
