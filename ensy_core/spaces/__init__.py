"""Labelled vectors: from a model, a file or a checkpoint; and the lexicon."""
