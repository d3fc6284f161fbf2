"""Which recordings a path stands for: those of a manifest, or of a folder."""

import logging
from contextlib import suppress
from pathlib import Path

from augment.core.errors import InputError
from augment.core.files import reading
from augment.core.text import counted, listed
from augment.io.readers.formats import is_readable, require_data
from augment.io.readers.lines import has_lines
from augment.io.readers.manifest import Entry, read_manifest
from augment.io.readers.options import Options

MANIFESTS = ("manifest.csv", "manifest.tsv", "manifest.xlsx")
PAPERS = ("readme", "license", "licence", "copying", "notes")

log = logging.getLogger("augment")


def list_entries(path: Path, options: Options) -> list[Entry] | None:
    """None for a file that holds samples itself."""
    if path.is_dir():
        manifest = _manifest_in(path)
        if manifest is None:
            return _folder_entries(path)
        log.info(f"Reading the recordings that {manifest} lists.")
        return list_entries(manifest, options) or [Entry(manifest, manifest.name)]
    with reading(path, "a file"):
        require_data(path)
    return read_manifest(path, options) if has_lines(path) else None


def files_behind(path: Path) -> list[Path]:
    """A path, and every file that loading it could read."""
    if path.is_dir():
        if manifest := _manifest_in(path):
            return files_behind(manifest)
        return [path, *_recordings_in(path)[0]]
    listing: list[Entry] = []
    # The command's options are not known here. A manifest that cannot be read at all is refused by `load`.
    for encoding in ("utf-8-sig", "utf-16", "cp1252") if has_lines(path) else ():
        with suppress(InputError):
            listing = read_manifest(path, Options(encoding=encoding)) or []
            break
    return [path, *(entry.path for entry in listing)]


def _manifest_in(folder: Path) -> Path | None:
    return next((file for file in sorted(folder.iterdir()) if file.name.lower() in MANIFESTS), None)


def _recordings_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files to read, and the others. Where there are folders of recordings, loose files have no class."""
    files = _visible_files(folder, {folder.resolve()})
    readable = [file for file in files if is_readable(file) and file.stem.lower() not in PAPERS]
    chosen = [file for file in readable if file.parent != folder] or readable
    return chosen, sorted(set(files) - set(chosen))


def _visible_files(folder: Path, above: set[Path]) -> list[Path]:
    files = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__")):
            continue
        if not path.is_dir():
            files.append(path)
        elif path.resolve() not in above:  # A link may lead back up.
            files += _visible_files(path, above | {path.resolve()})
    return files


def _folder_entries(folder: Path) -> list[Entry]:
    files, others = _recordings_in(folder)
    if not files:
        raise InputError(
            f"{folder}: holds no recordings that can be read; put them in a folder for each class"
        )
    places = [file.relative_to(folder) for file in files]
    if classes := {place.parts[0] for place in places if place.parts[1:]}:
        for inner in sorted(folder.iterdir()):
            if inner.is_dir() and inner.name not in classes and not inner.name.startswith((".", "__")):
                raise InputError(
                    f"{inner}: is an empty class, with no recordings; add some, or remove the folder"
                )
    if others:
        which = listed([file.relative_to(folder).as_posix() for file in others], 5)
        log.warning(
            f"{folder}: passed over {counted(len(others), 'file')} with no class or no known format: {which}."
        )
    return [Entry(folder / p, p.as_posix(), p.parts[0].strip() if classes else None) for p in places]
