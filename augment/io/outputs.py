"""Refuse, before any work, an output that would cost the user a file."""

import os
from collections.abc import Iterable
from pathlib import Path

from augment.core.errors import InputError
from augment.core.files import PathLike
from augment.io.readers.sources import files_behind


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse, before any work, outputs that cannot be written or that would replace an input or each other.

    The recordings that a manifest or a folder lists are inputs too.
    """
    taken = {file.resolve() for path in inputs if path for file in files_behind(Path(path))}
    for output in filter(None, outputs):
        target = Path(output).resolve()
        folder = next(parent for parent in target.parents if parent.exists())
        # Where letter case does not count, two paths can differ and still be one file.
        if target in taken or (target.exists() and any(f.exists() and f.samefile(target) for f in taken)):
            raise InputError(f"{output}: this command also reads or writes that file; choose another name")
        if target.exists() and not target.is_file():
            raise InputError(f"{output}: is not a regular file; give a file name to write to")
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{output}: cannot write in {folder}; choose another folder")
        taken.add(target)
