"""Long answers from ranked web pages: runs of sentences, chosen with the encoder's help."""
