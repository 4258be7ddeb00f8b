"""A short answer that a language model writes from our passages, kept only if it checks out."""
