"""A yes/no verdict from the wording of the evidence, for models with no head for it."""
