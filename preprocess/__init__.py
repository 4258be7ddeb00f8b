"""What only training data needs: labels, the vocabulary, word vectors and the cache."""
