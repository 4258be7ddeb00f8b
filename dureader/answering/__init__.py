"""From candidates to a result: merging, confidence, the verdict and entities."""
