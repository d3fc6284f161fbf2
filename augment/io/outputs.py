"""Refuse, before any work, an output that would cost the user a file."""

import os
from collections.abc import Iterable
from pathlib import Path

from augment.core.errors import InputError
from augment.core.files import PathLike, identity, reserve


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse, before any work, outputs that cannot be written or that would replace an input or each other.

    Within `reserving`, a reader that later opens one of the outputs, such as a listed recording, refuses too.
    """
    taken = {identity(path) for path in inputs if path}
    for output in filter(None, outputs):
        target = Path(output).resolve()
        folder = next(parent for parent in target.parents if parent.exists())
        if identity(target) in taken:
            raise InputError(f"{output}: this command also reads or writes that file; choose another name")
        if target.exists() and not target.is_file():
            raise InputError(f"{output}: is not a regular file; give a file name to write to")
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{output}: cannot write in {folder}; choose another folder")
        taken.add(identity(target))
        reserve(target)
