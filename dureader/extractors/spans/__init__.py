"""The one path from raw text to tensors and from logits to spans."""
