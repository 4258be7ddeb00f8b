"""From passages to candidate answers: span networks, runs of sentences, cells, baselines."""
