"""The TensorFlow Embedding Projector's own files: its config, `.bytes` tensors, bookmarks, and a bundle."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.files.numbers import number_lines
from ensy_core.files.parts import Part
from ensy_core.files.rows import Format, Rows, json_bytes, record_of
from ensy_core.spaces.space import Space

RECORD = "ensy.json"
_PATHS = {"tensor": "vectors.tsv", "metadata": "metadata.tsv", "bookmarks": "bookmarks.txt"}
_TITLES = {"pca": "PCA", "tsne": "t-SNE", "umap": "UMAP", "custom": "custom axes"}


class Entry(BaseModel):
    """One table of a config."""

    tensor: str = Field(default="", alias="tensorPath")
    shape: tuple[int, ...] = Field(default=(), alias="tensorShape")
    metadata: str = Field(default="", alias="metadataPath")
    bookmarks: str = Field(default="", alias="bookmarksPath")


class _Bookmark(BaseModel):
    label: str = ""
    kind: str = Field(alias="selectedProjection")
    projections: list[dict[str, float | None] | None]
    rows: list[int] | None = Field(default=None, alias="filteredPoints")
    components: list[int] = Field(default=[0, 1, 2], alias="pcaComponentDimensions")
    tsne_3d: bool = Field(default=True, alias="tSNEis3d")
    umap_3d: bool = Field(default=True, alias="umapIs3d")

    def keys(self) -> list[str]:
        if self.kind == "custom":
            return ["linear-x", "linear-y"]
        solid = self.tsne_3d if self.kind == "tsne" else self.umap_3d
        return [
            f"{self.kind}-{axis}" for axis in (self.components if self.kind == "pca" else range(2 + solid))
        ]


def is_config(part: Part) -> bool:
    return part.suffix == ".pbtxt" or (part.suffix == ".json" and '"tensorPath"' in part.opening)


def is_bookmarks(part: Part) -> bool:
    return re.match(r'\[\s*(\]\s*$|\{\s*"(.*")?(projections|isSelected)")', part.opening, re.S) is not None


def entries(config: Part) -> list[Entry]:
    with config.text() as text, config.reading(LookupError, TypeError):
        if config.suffix == ".json":
            return [Entry.model_validate(entry) for entry in config.json()["embeddings"]]
        blocks = re.split(r"\bembeddings\s*\{", text.read())[1:]  # TensorBoard's form of the same
        return [
            Entry.model_validate(
                {
                    f"{key}Path": path
                    for key, path in re.findall(r'\b(tensor|metadata|bookmarks)_path: *"(.*)"', block)
                }
                | {"tensorShape": re.findall(r"tensor_shape: *(\d+)", block)}
            )
            for block in blocks
        ]


def read_tensor(part: Part, shape: tuple[int, ...]) -> Rows:
    """A `.bytes` file: little-endian float32, whose shape only the config knows."""
    if len(shape) != 2 or min(shape) < 1:
        raise EnsyError(
            f"{part.name} does not say its own shape. Give it together with its Projector config."
        )
    part.check(rows=shape[0], dimensions=shape[1])
    if len(data := part.read()) != (size := 4 * shape[0] * shape[1]):
        raise EnsyError(
            f"The config gives {part.name} {shape[0]:,} x {shape[1]:,} numbers, or {size:,} bytes, "
            f"but it has {len(data):,}."
        )
    return Rows("Projector .bytes", np.frombuffer(data, "<f4").reshape(shape).copy())


def read_bookmarks(part: Part, count: int) -> dict[str, Floats]:
    """Each bookmark's layout of `count` rows. It may place only some: those of a filter or a sample."""
    with part.reading():
        bookmarks = TypeAdapter(list[_Bookmark]).validate_python(part.json())
    part.check(rows=count, dimensions=3 * len(bookmarks))
    layouts: dict[str, Floats] = {}
    for number, mark in enumerate(bookmarks, 1):
        rows = range(len(mark.projections)) if mark.rows is None else mark.rows
        spanned = max(rows, default=-1) + 1
        if spanned > count or (mark.rows is None and spanned < count):
            raise EnsyError(
                f"The bookmarks in {part.name} are for {spanned:,} rows or more, "
                f"but there are {count:,} vectors."
            )
        if (
            len(rows) != len(mark.projections)
            or min(rows, default=0) < 0
            or len(keys := mark.keys()) not in (2, 3)
        ):
            raise EnsyError(f"Bookmark {number} of {part.name} is damaged. Save it again from the Projector.")
        coords = np.full((count, len(keys)), np.nan)
        placed = [[(point or {}).get(key) for key in keys] for point in mark.projections]
        coords[list(rows)] = np.array(placed, np.float64).reshape(-1, len(keys))
        name = mark.label or _TITLES.get(mark.kind, mark.kind)
        layouts[f"{name} ({number})" if name in layouts else name] = coords
    return layouts


def metadata_text(labels: list[str], columns: dict[str, list[str]]) -> str:
    """The Projector knows no quoting, skips blank lines, and expects a header only over several columns."""
    table = [("label", *columns)] * bool(columns) + list(zip(labels, *columns.values(), strict=True))
    shown = str.maketrans({"\t": "⇥", "\n": "↵", "\r": "↵"})
    lines = ("\t".join(cell.translate(shown) for cell in row) for row in table)
    return "".join(f"{line}\n" if line.strip().strip("\ufeff") else f"␣{line}\n" for line in lines)


def _bookmark(name: str, coords: Floats, colour: str) -> dict[str, Any]:
    """Every layout goes in UMAP's place, the only one that the Projector shows without computing it anew."""
    placed = np.flatnonzero(~np.isnan(coords).any(axis=1))
    return {
        "label": name,
        "isSelected": False,
        "selectedProjection": "umap",
        "umapIs3d": coords.shape[1] == 3,
        "umapNeighbors": 15,
        "umapMinDist": 0.1,
        "pcaComponentDimensions": [0, 1, 2],
        "tSNEIteration": 0,
        "tSNEPerplexity": 5,
        "tSNELearningRate": 10,
        "tSNEis3d": True,
        **{f"custom{end}Text": "" for end in ("XLeft", "XRight", "YUp", "YDown")},
        "selectedPoints": [],
        "selectedLabelOption": "label",
        "selectedColorOptionName": colour,
        **({"filteredPoints": placed} if len(placed) < len(coords) else {}),
        "projections": [
            {f"umap-{axis}": value for axis, value in enumerate(row)} for row in coords[placed].tolist()
        ],
    }


def _write(space: Space) -> Iterator[bytes]:
    if space.vectors.shape[1] < 2:
        raise EnsyError("The Projector needs two or more dimensions. Write .csv or .npz instead.")
    colour = next(iter(space.columns), "No color map")
    entry = {"tensorName": space.origin.name, "tensorShape": space.vectors.shape}
    paths = "".join(f'  {key}_path: "{path}"\n' for key, path in _PATHS.items())
    small = {
        "metadata.tsv": metadata_text(space.labels, space.columns).encode(),
        "bookmarks.txt": json_bytes(
            [_bookmark(name, coords, colour) for name, coords in space.layouts.items()]
        ),
        "projector_config.json": json_bytes(
            {"embeddings": [entry | {f"{k}Path": p for k, p in _PATHS.items()}]}
        ),
        "projector_config.pbtxt": f'embeddings {{\n  tensor_name: "ENSy"\n{paths}}}\n'.encode(),
        RECORD: json_bytes(record_of(replace(space, layouts={}))),
    }
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        with bundle.open("vectors.tsv", "w", force_zip64=space.vectors.size > 1e8) as tensor:
            tensor.writelines(f"{line}\n".encode() for line in number_lines(space.vectors, "\t"))
        for name, data in small.items():
            bundle.writestr(name, data)
    yield out.getvalue()


def _read(part: Part, progress: Progress) -> Rows:
    return read_tensor(part, ())


FORMAT = Format((".bytes", ".pbtxt"), lambda part: part.suffix == ".bytes", _read, {".zip": _write})
