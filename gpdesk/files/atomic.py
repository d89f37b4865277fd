"""Writes files atomically, so that a failure never leaves half a file. All writing uses this."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from gpdesk.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write to a temporary file, which replaces `path` only once it is all on the disk."""
    target = Path(os.path.realpath(path))  # so that a symbolic link is followed, not replaced
    temporary = target.with_name(f".gpdesk-{os.urandom(6).hex()}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{path.name} is read-only, so it was left as it is.")
        with temporary.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"{path.name} could not be written: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def same_file(first: Path, second: Path) -> bool:
    """Whether both paths exist and lead to the same file, even through a link."""
    try:
        return first.samefile(second)
    except (OSError, ValueError):
        return False


def write(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)
