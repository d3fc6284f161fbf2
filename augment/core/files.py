"""Read and write files so that a failure names the file, and never costs what was there."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from augment.core.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def reading(path: PathLike, expected: str) -> Iterator[None]:
    """Turn whatever goes wrong in a reader into one line that names the file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; check the path") from None
    except PermissionError:
        raise
    except MemoryError as error:
        raise InputError(f"{path}: does not fit in memory ({error}); split it") from None
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}: is not {error.encoding} text; save it as UTF-8, or name its encoding, such as "
            "--encoding cp1252 or utf-16"
        ) from None
    except Exception as error:  # Parsers raise nearly any type on a damaged file.
        cause = " ".join(str(error).split()).split(". ")[0]
        raise InputError(f"{path}: cannot be read as {expected} ({cause}); export it again") from error


def import_extra(module: str, extra: str, feature: str = "this format") -> Any:
    """The library that an optional feature needs."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f'{feature} needs {module}; run: pip install "fault-augment[{extra}]"') from None


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is whole."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("x+b") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def require_known_version(found: int, newest: int) -> None:
    if found > newest:
        raise InputError(f"has format version {found}, which is newer than this release; upgrade it")
