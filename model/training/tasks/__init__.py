"""What the trainer does for each kind of network: its examples, its loss and its saved model."""
