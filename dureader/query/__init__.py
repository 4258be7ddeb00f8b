"""From a question and its history to what is searched for and read."""
