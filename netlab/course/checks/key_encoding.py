"""The `key` argument of `check`, which holds its secret arguments in the student edition."""

import ast
import base64
import reprlib
import zlib
from typing import Any

from netlab.errors import NetlabError

SECRET_PARAMETERS = ["expected", "mistakes", "then", "tolerance", "digits"]


def encode_key(secret_arguments: dict[str, Any]) -> str:
    """Obfuscate `secret_arguments` with zlib and Base64. This is not encryption."""
    return base64.b64encode(zlib.compress(repr(secret_arguments).encode())).decode()


def decode_key(key: str) -> dict[str, Any]:
    try:
        return ast.literal_eval(zlib.decompress(base64.b64decode(key)).decode())
    except ValueError, SyntaxError, zlib.error:
        raise NetlabError(
            f"`key` cannot be decoded, got {reprlib.repr(key)}. Undo your edits to this cell."
        ) from None
