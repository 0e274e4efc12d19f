"""The Word2Vec page's controls, view and downloads."""
