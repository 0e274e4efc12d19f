"""Small files made in memory."""

import io
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl import Workbook

from ensy_core.files import Upload, read_vectors

MARKUP = ["<img src=x onerror=alert(1)>", "**a**", "$x$", "=1+1"]
LOOK_ALIKES = ["null", "nan", "NA", "007", '"']


def upload(name, content):
    return Upload(name, content.encode() if isinstance(content, str) else content)


def read(content, name="vectors.txt", metadata=None, **options):
    labels = None if metadata is None else upload("labels.tsv", metadata)
    return read_vectors(upload(name, content), labels, **options)


def unit(rows):
    rows = np.array(rows, float)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def glove(labels, rows):
    return "".join(f"{label} {' '.join(map(str, row))}\n" for label, row in zip(labels, rows, strict=True))


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def npy(array):
    np.save(out := io.BytesIO(), array)
    return out.getvalue()


def npz(**arrays):
    np.savez(out := io.BytesIO(), **arrays)
    return out.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), out := io.BytesIO())
    return out.getvalue()


def workbook(*sheets):
    book = Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Other {number}") if number else book.active
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def assert_same(space, other):
    assert (space.labels, space.columns) == (other.labels, other.columns)
    np.testing.assert_array_equal(space.vectors, other.vectors)
