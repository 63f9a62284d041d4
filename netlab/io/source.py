"""The name, bytes and decoded text of an input file."""

import gzip
import io
import os
import unicodedata
import warnings
import zlib
from pathlib import Path
from typing import IO

from bs4.dammit import UnicodeDammit

from netlab.errors import NetlabError
from netlab.io.errors import ParseError
from netlab.limits import Quantity, check_limit, get_limit

type Source = str | os.PathLike[str] | IO[str] | IO[bytes]

DELIMITED_SUFFIXES = [".csv", ".tsv", ".txt", ".dat", ".edges", ".edgelist"]
PAJEK_SUFFIXES = [".net", ".paj", ".mat"]
PAJEK_ATTRIBUTE_SUFFIXES = [".clu", ".vec"]
UCINET_BINARY_SUFFIXES = [".##h", ".##d"]
MARKUP_SUFFIXES = [".graphml", ".gml", ".gexf", ".json"]
SUPPORTED_SUFFIXES = [
    *DELIMITED_SUFFIXES, ".xlsx", ".dl", *UCINET_BINARY_SUFFIXES, *PAJEK_SUFFIXES, ".vna", ".list",
    ".mtx", ".adjlist", *MARKUP_SUFFIXES,
]  # fmt: skip
DOS_END_OF_FILE = "\x1a"
GZIP_SUFFIX = ".gz"
GZIP_SIGNATURE = b"\x1f\x8b"


def warn_about_source(message: str) -> None:
    """Issue a warning that points at the caller of `read`, however deep the parser is."""
    warnings.warn(message, skip_file_prefixes=(str(Path(__file__).parents[1]) + os.sep,))


def get_source_name(source: Source) -> str:
    """Return the file name to use in messages."""
    if isinstance(source, str | os.PathLike):
        return Path(source).name
    if not hasattr(source, "read"):
        raise NetlabError(
            "`path` and `attributes` must be a file name, an open file or a DataFrame, "
            f"got {type(source).__name__}."
        )
    return Path(str(getattr(source, "name", "The text"))).name


def strip_gzip_suffix(source_name: str) -> Path:
    path = Path(source_name)
    return Path(path.stem) if path.suffix.lower() == GZIP_SUFFIX else path


def get_suffix(source: Source) -> str:
    """Return the suffix that selects the format: ".csv" for both a.csv and a.CSV.gz."""
    path = strip_gzip_suffix(get_source_name(source))
    is_konect = path.name.startswith("out.") and path.suffix.lower() not in SUPPORTED_SUFFIXES
    return ".edges" if is_konect else path.suffix.lower()


def read_content(source: Source) -> str | bytes:
    content = _read_raw_content(source)
    # The signature decides, since browsers and `gzip.open` decompress but keep the name.
    # UCINET's raw cells can start with any bytes.
    if (
        isinstance(content, bytes)
        and content.startswith(GZIP_SIGNATURE)
        and get_suffix(source) not in UCINET_BINARY_SUFFIXES
    ):
        return _decompress_gzip(get_source_name(source), content)
    return content


def _decompress_gzip(source_name: str, content: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as stream:
            # Seeking discards what it decompresses, so an oversized file takes no memory.
            byte_count = stream.seek(get_limit("read", Quantity.BYTES) + 1)
            check_limit("read", Quantity.BYTES, byte_count, is_lower_bound=True)
            stream.seek(0)
            return stream.read()
    except (OSError, EOFError, zlib.error) as error:
        raise ParseError(
            f"{source_name} is a corrupt gzip file ({error}). Download or compress it again."
        ) from None


def _read_raw_content(source: Source) -> str | bytes:
    if not isinstance(source, str | os.PathLike):
        return getattr(source, "buffer", source).read()  # Bypass the encoding that `open` chose.
    if "\n" in str(source):
        raise NetlabError(
            f"Expected a file name, got text with line breaks: {str(source)[:20]!r}... "
            "To read the text itself, pass io.StringIO(text)."
        )
    path = Path(source).expanduser()
    try:
        check_limit("read", Quantity.BYTES, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise NetlabError(
            f"Cannot open {str(source)!r}: {error.strerror}. Relative paths start from the "
            f"working directory, {Path.cwd()}."
        ) from None


def read_bytes(source: Source) -> bytes:
    content = read_content(source)
    return content.encode() if isinstance(content, str) else content


def read_text(source: Source, encoding: str | None) -> str:
    return decode_text(get_source_name(source), read_content(source), encoding)


def decode_text(source_name: str, text: str | bytes, encoding: str | None) -> str:
    """Return NFC text with LF line endings. Without `encoding`, detect UTF-8, UTF-16 or cp1252."""
    if isinstance(text, bytes) and encoding:
        try:
            text = text.decode(encoding)
        except (UnicodeError, LookupError) as error:
            raise ParseError(
                f"{source_name} cannot be decoded with encoding={encoding!r} "
                f"({error}). Pass another encoding, or omit it."
            ) from None
    elif not text:
        text = ""
    elif isinstance(text, bytes):
        text = UnicodeDammit(text, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise ParseError(
            f"{source_name} is not text in UTF-8, UTF-16 or cp1252. "
            "Save it as CSV (UTF-8), or specify its encoding with encoding=."
        )
    text = text.removeprefix("\N{BYTE ORDER MARK}").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.rstrip(DOS_END_OF_FILE))
