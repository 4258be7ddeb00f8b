"""Networks, losses, training and export."""
