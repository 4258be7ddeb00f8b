"""Makes a follow-up stand alone, by what the documents say of each way to read it."""
