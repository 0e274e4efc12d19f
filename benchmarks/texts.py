"""Embedding beside sentence-transformers and ONNX Runtime, and a CSV file's map beside Embedding Atlas."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import ensy_core as ensy
from benchmarks._harness import Row, timed
from benchmarks._texts import sentences
from ensy_core.models.menu import MENU


def run() -> Iterator[Row]:
    yield from embedding(sentences(18_000)[15_000:])
    yield from to_a_map(sentences(15_000))


def embedding(texts: list[str]) -> Iterator[Row]:
    from sentence_transformers import SentenceTransformer

    peer = SentenceTransformer(MENU["minilm"].hub_id, device="cpu")
    ensy.embed(["Warm"]), peer.encode(["Warm"])
    ours, space = timed(partial(ensy.embed, texts))
    theirs, expected = timed(partial(peer.encode, texts))
    note = f"least cosine {(space.vectors * expected).sum(axis=1).min():.6f}"
    yield Row(f"Embed {len(texts):,} sentences", ours, "s", theirs, "sentence-transformers", "2.5", note)
    yield Row("The same", ours, "s", onnx_seconds(texts, peer.tokenizer), "ONNX Runtime", "1")


def onnx_seconds(texts: list[str], tokenizer: object) -> float:
    """In batches of like length, as sentence-transformers makes them."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession

    session = InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))

    def encode(texts: list[str]) -> None:
        for batch in np.array_split(np.array(sorted(texts, key=len), object), -(-len(texts) // 32)):
            inputs = tokenizer(batch.tolist(), padding=True, truncation=True, return_tensors="np")
            (session.run(None, dict(inputs))[0] * inputs["attention_mask"][..., None]).sum(axis=1)

    encode(["Warm"])
    return timed(partial(encode, texts))[0]


def to_a_map(texts: list[str]) -> Iterator[Row]:
    """Each from a fresh process with its model downloaded, once it has compiled on a few other rows."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {
            "XDG_CACHE_HOME": folder,
            "HF_HOME": os.environ.get("HF_HOME") or str(Path.home() / ".cache/huggingface"),
        }

        def seconds(*command: str) -> float:
            return timed(partial(subprocess.run, command, check=True, capture_output=True, env=environment))[
                0
            ]

        for name, rows in (("few", sentences(15_700)[15_000:]), ("all", texts)):
            pd.DataFrame({"text": rows}).to_csv(file := f"{folder}/{name}.csv", index=False)
            words = f'{{"texts": "{file}"}}'
            ours = seconds(sys.executable, "-m", "ensy_core", "project", "minilm", "--words", words, "--flat")
            atlas = str(Path(sys.executable).with_name("embedding-atlas"))
            theirs = seconds(atlas, file, "--text", "text", "--export-application", f"{folder}/{name}.zip")
    yield Row(f"A CSV of {len(texts):,} sentences to a map", ours, "s", theirs, "Embedding Atlas", "2")
