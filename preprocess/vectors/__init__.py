"""Word and character vectors."""
