"""Atomic file replacement: an interrupted write leaves the old content or the new, never a part."""

import errno
import os
import stat
import zlib
from contextlib import suppress
from pathlib import Path

from netlab.errors import NetlabError

TEMPORARY_SUFFIX = ".netlab-tmp"
MAX_PREFIX_LENGTH = 48  # Characters, so that a temporary name stays within 255 bytes.
WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def write_atomic(
    path: Path, content: str | bytes, *, mode: int | None = None, sync: bool = True
) -> None:
    """Write `content` to a temporary file beside `path`, and rename it to `path`.

    Text is encoded as UTF-8. `mode` defaults to that of the replaced file, or else to the umask's.
    `sync=False` skips fsync, for a file that need not survive a power failure. Raises OSError,
    also if `path` is write-protected or its directory does not exist.
    """
    path = path.resolve()
    data = content.encode() if isinstance(content, str) else content
    check_writable(path)
    if mode is None and path.exists():
        mode = stat.S_IMODE(path.stat().st_mode)
    # Not `tempfile`: its files are owner-only, and on Windows a file that is moved out of one of
    # its directories keeps that directory's owner-only ACL.
    prefix = f"{path.name[:MAX_PREFIX_LENGTH]}.{zlib.crc32(os.fsencode(path.name)):08x}."
    temporary_path = path.with_name(f"{prefix}{os.urandom(4).hex()}{TEMPORARY_SUFFIX}")
    try:
        _create_file(temporary_path, data, mode, sync)
        try:
            temporary_path.replace(path)
        except FileNotFoundError:
            # A concurrent writer of `path` finished first and deleted this file as stale. The
            # outcome is as if this write had come before that one.
            if not path.exists():
                raise
    finally:
        with suppress(OSError):
            temporary_path.unlink()
    _delete_stale_files(path.parent, prefix)


def write_output_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """`write_atomic` for a path that a user passed: `~` is expanded, and a failure is a NetlabError."""
    try:
        write_atomic(Path(path).expanduser(), content)
    except OSError as error:
        raise NetlabError(
            f"Cannot write path={str(path)!r}: {error.strerror}. Nothing was changed. Choose another "
            "path, or check that its directory exists and that no other program has the file open."
        ) from None


def check_writable(path: Path) -> None:
    """Raise PermissionError if `path` is write-protected, which a rename would not respect."""
    # The mode is tested too, because `os.access` permits everything to the superuser.
    if path.exists() and not (path.stat().st_mode & WRITE_BITS and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "The file is write-protected", str(path))


def _create_file(path: Path, data: bytes, mode: int | None, sync: bool) -> None:
    def open_descriptor(name: str, flags: int) -> int:
        return os.open(name, flags, 0o666 if mode is None else mode)

    with open(path, "xb", opener=open_descriptor) as file:
        if mode is not None:
            with suppress(OSError):  # Restore the bits that the umask cleared. FAT has no modes.
                os.fchmod(file.fileno(), mode)
        file.write(data)
        if sync:
            file.flush()
            os.fsync(file.fileno())


def _delete_stale_files(directory: Path, prefix: str) -> None:
    """Delete the temporary files that killed processes left for the same destination."""
    with suppress(OSError):
        for path in directory.iterdir():
            if path.name.startswith(prefix) and path.suffix == TEMPORARY_SUFFIX:
                path.unlink(missing_ok=True)
