"""The built-in model's second stage: scores whole spans, and says how sure it is."""
