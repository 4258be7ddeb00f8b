"""The recipe of the network of `fast`."""
