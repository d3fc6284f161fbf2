"""Read and write files so that a failure names the file, and never costs what was there."""

import glob
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from augment.core.errors import InputError

PathLike = str | os.PathLike[str]
_outputs: ContextVar[set[object] | None] = ContextVar("outputs", default=None)


def identity(path: PathLike) -> object:
    """Equal for two names of one file, as links and letter case can make them."""
    with suppress(OSError):
        if (facts := Path(path).stat()).st_ino:
            return facts.st_dev, facts.st_ino
    return Path(path).resolve()


@contextmanager
def reserving() -> Iterator[None]:
    """For the length of one command, `reading` refuses the files that `reserve` has set aside as outputs."""
    token = _outputs.set(set())
    try:
        yield
    finally:
        _outputs.reset(token)


def reserve(path: PathLike) -> None:
    if (outputs := _outputs.get()) is not None and Path(path).exists():
        outputs.add(identity(path))


@contextmanager
def reading(path: PathLike, expected: str) -> Iterator[None]:
    """Turn whatever goes wrong in a reader into one line that names the file."""
    try:
        if (outputs := _outputs.get()) and identity(path) in outputs:
            raise InputError(
                "this command also reads or writes that file; choose another name for the output"
            )
        yield
    except InputError as error:
        raise InputError(f"{path}: {error.args[0]}") from None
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
    _remove_stale_drafts(target)
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("x+b") as file:
            _lock(file)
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


def _remove_stale_drafts(target: Path) -> None:
    """A writer that was killed leaves its draft, and no lock on it."""
    for draft in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            with draft.open("r+b") as file:
                stale = _lock(file)
            if stale:
                draft.unlink()


def _lock(file: BinaryIO) -> bool:
    """False if another process holds it. Windows needs none, as an open file cannot be removed there."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


def require_known_version(found: int, newest: int) -> None:
    if found > newest:
        raise InputError(f"has format version {found}, which is newer than this release; upgrade it")
