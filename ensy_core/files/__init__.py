"""Vectors, word lists and layouts from users' files, and vectors written back to files.

A source is a path or an `Upload`. Nothing is ever unpickled.
"""

from ensy_core.files.layouts import add_layout
from ensy_core.files.parts import Source, Upload, read_text
from ensy_core.files.vectors import read_vectors, vector_bytes, write_vectors
from ensy_core.files.words import WordList, read_words

__all__ = [
    "Source",
    "Upload",
    "WordList",
    "add_layout",
    "read_text",
    "read_vectors",
    "read_words",
    "vector_bytes",
    "write_vectors",
]
