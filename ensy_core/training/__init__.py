"""Word2Vec: from text to a checkpoint after every epoch, and a map that follows them."""
