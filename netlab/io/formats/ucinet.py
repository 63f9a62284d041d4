"""Reader for UCINET's binary format: a header in `.##h`, and raw values in `.##d`."""

import io
import math
import struct
from pathlib import Path
from typing import Any

import numpy as np

from netlab.io.errors import ParseError, make_parse_error
from netlab.io.network_builder import (
    ParsedRelation,
    build_from_ucinet_matrix,
    deduplicate_labels,
    make_default_labels,
)
from netlab.io.source import read_bytes
from netlab.io.tokenizer import UCINET_MISSING_THRESHOLD, check_relation_count

DIMENSION_FORMATS = {b"DATE:": "h", b"V6404": "i", b"V6405": "i"}  # `struct` codes, by version.
VERSION_LENGTH = 5
CELL_DTYPES = {7: "<f4", 1: "u1"}
PASCAL_LABELS = 1
ANSI_LABELS = 2
UTF16_LABELS = 3


def read_ucinet(path: Path) -> dict[str, ParsedRelation]:
    letters = "HD" if path.suffix[-1].isupper() else "hd"
    header_path, data_path = (path.with_suffix(f".##{letter}") for letter in letters)
    stream = io.BytesIO(read_bytes(header_path))
    data = read_bytes(data_path)

    def make_error(message: str) -> ParseError:
        return make_parse_error(f"{header_path.name}, byte {stream.tell()}", None, message)

    def unpack_fields(struct_format: str) -> tuple[Any, ...]:
        byte_count = struct.calcsize(f"<{struct_format}")
        buffer = stream.read(byte_count)
        if len(buffer) < byte_count:
            raise make_error("the header is truncated. Export the dataset from UCINET again.")
        return struct.unpack(f"<{struct_format}", buffer)

    def read_label() -> str:
        if label_type == PASCAL_LABELS:
            (label,) = unpack_fields("20p")
        else:
            (byte_count,) = unpack_fields("H")
            (label,) = unpack_fields(f"{byte_count}s")
        encoding = "utf-16-le" if label_type == UTF16_LABELS else "cp1252"
        return str(label.decode(encoding, "replace").strip())

    version_length, version = unpack_fields("B5s")
    if version_length != VERSION_LENGTH or version not in DIMENSION_FORMATS:
        raise make_error(
            f"the version must be DATE:, V6404 or V6405, got {version.decode('latin1')!r}. "
            "Export it from UCINET as DL."
        )
    *_, label_type, cell_type, dimension_count = unpack_fields("5hBh")
    if (
        label_type not in (PASCAL_LABELS, ANSI_LABELS, UTF16_LABELS)
        or cell_type not in CELL_DTYPES
        or dimension_count not in (2, 3)
    ):
        raise make_error(
            f"label type {label_type} with cell type {cell_type} and {dimension_count} dimensions "
            "is not supported. Export it from UCINET as DL."
        )
    shape = unpack_fields(DIMENSION_FORMATS[version] * dimension_count)  # Columns, rows, levels.
    expected_byte_count = math.prod(shape) * np.dtype(CELL_DTYPES[cell_type]).itemsize
    if min(shape) < 1 or expected_byte_count != len(data):
        raise make_error(
            f"{' by '.join(map(str, shape))} cells require {expected_byte_count:,} bytes, but "
            f"{data_path.name} has {len(data):,}."
        )
    location = f"{header_path.name}, byte {stream.tell()}"
    check_relation_count(location, None, math.prod(shape[2:]), max(shape[:2]))
    (title_length,) = unpack_fields("B")
    (title,) = unpack_fields(f"{title_length}s")
    label_flags = unpack_fields("?" * dimension_count)
    labels = [
        [read_label() or str(index + 1) for index in range(length)] if has_labels else None
        for length, has_labels in zip(shape, label_flags, strict=True)
    ]
    with np.errstate(invalid="ignore"):
        cells = np.frombuffer(data, CELL_DTYPES[cell_type]).reshape(-1, shape[1], shape[0])
        unique_cells, inverse = np.unique(cells, return_inverse=True)
        # Convert through text, so that a float32 0.1 becomes 0.1 and not 0.100000001.
        values = unique_cells.astype(str).astype(float)
    values = np.where(abs(values) < UCINET_MISSING_THRESHOLD, values, np.nan)
    matrices = values[inverse].reshape(cells.shape)
    level_labels = labels[2] if dimension_count == 3 else None
    names = deduplicate_labels(level_labels or make_default_labels(len(matrices)))
    return {
        name: ParsedRelation(
            build_from_ucinet_matrix(header_path.name, labels[1], labels[0], matrix),
            "a UCINET dataset",
            "matrix",
            omitted=["the title"] if title.strip() else [],
        )
        for name, matrix in zip(names, matrices, strict=True)
    }
