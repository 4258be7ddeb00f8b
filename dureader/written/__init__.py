"""A language model picks quotes from our passages and words an answer, which code then checks.

`writing` holds the steps. It starts from a finished `Outcome`, so the reader knows nothing of it.
"""
