"""A run directory: a manifest and the parts that it lists, each written atomically."""

import contextlib
import datetime
import importlib.metadata
import itertools
import json
import os
import platform
import shutil
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock

from simkit._version import __version__
from simkit.core.text import Record, command
from simkit.errors import InputError, RunError

FORMAT = 1
MANIFEST = "manifest.json"
HOLD_SECONDS = 1.0
_LOCK = ".lock"
_UNCHECKED = ("format", "versions", "checksum")

Part = dict[str, Any]
PathName = str | os.PathLike[str]


def write_atomically(path: Path, data: bytes, sync: bool = False) -> None:
    """Readers see the old file or the whole new one. Parquet readers skip the dot file."""
    draft = path.with_name(f".{path.name}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        _replace(draft, path)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise _unwritable(path, error) from None


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses to replace a file that a reader or a virus scanner has open, so wait."""
    for pause in (0.01, 0.03, 0.1, 0.3, 1, 3, 6):
        with contextlib.suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def _unwritable(path: Path, error: OSError) -> RunError:
    return RunError(f"Cannot write {path}: {error.strerror}. Free some space or check permissions.")


def write_file(place: PathName, data: bytes) -> Path:
    write_atomically(path := Path(place).expanduser(), data)
    return path


def fresh_path(name: str) -> Path:
    """A new, empty folder under results/."""
    stem = f"{name}-{datetime.datetime.now():%Y%m%d-%H%M%S}"
    for copy in itertools.count(1):
        path = Path("results", stem if copy == 1 else f"{stem}-{copy}")
        try:
            path.mkdir(parents=True)
        except OSError as error:
            if not path.exists():
                raise _unwritable(path, error) from None
        else:
            break
    return path


def refuse_existing(path: Path) -> None:
    if not os.path.lexists(path):
        return
    if (path / MANIFEST).exists():
        raise InputError(f"{path} already holds a run. Add --resume, or choose another --out.")
    if not path.is_dir() or any(not item.name.startswith(".") for item in path.iterdir()):
        raise InputError(f"{path} exists and is not an empty folder. Choose another --out.")


def versions() -> dict[str, str]:
    libraries = ("numba", "numpy", "pandas", "pyarrow")
    own = {"simkit": __version__, "python": platform.python_version()}
    return own | {name: importlib.metadata.version(name) for name in libraries}


def _checksum(manifest: Record) -> int:
    checked = {key: value for key, value in manifest.items() if key not in _UNCHECKED}
    return zlib.crc32(json.dumps(checked, sort_keys=True).encode())


class Store:
    def __init__(self, path: Path, manifest: Record) -> None:
        self.path, self.manifest = path, manifest
        self._next_commit, self._is_listed = 0.0, True
        self._held: list[Any] = []
        self._pack: Callable[[list[Any]], None] | None = None

    @classmethod
    def new(cls, path: Path, kind: str, setup: Record) -> "Store":
        """A run that exists only in memory until it is `writing`."""
        manifest = {"format": FORMAT, "kind": kind, **setup, "versions": versions(), "parts": []}
        return cls(path, json.loads(json.dumps(manifest)))

    @classmethod
    def open(cls, place: PathName, kind: str | None = None) -> "Store":
        path = Path(place).expanduser()
        file = path / MANIFEST
        try:
            manifest = json.loads(file.read_bytes())
            newer = manifest["format"] > FORMAT
            intact = newer or (manifest["checksum"] == _checksum(manifest) and manifest["versions"])
        except OSError as error:
            raise InputError(f"No run at {path}: cannot read {file} ({error.strerror}).") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            intact = False
        if not intact:
            raise InputError(f"{file} is damaged or was edited. Restore it from a copy.")
        if newer:
            raise InputError(
                f"{file} has format {manifest['format']}, and this simkit reads up to {FORMAT}. "
                "Install a newer simkit."
            )
        if kind not in (None, manifest["kind"]):
            raise InputError(f"{path} holds a {manifest['kind']} run, not a {kind} run.")
        return cls(path, manifest)

    @property
    def parts(self) -> list[Part]:
        return self.manifest["parts"]

    def read(self, part: Part) -> bytes:
        file = self.path / part["file"]
        try:
            data = file.read_bytes()
        except OSError as error:
            problem = f"cannot be read ({error.strerror})"
        else:
            if len(data) == part["bytes"] and zlib.crc32(data) == part["crc32"]:
                return data
            problem = "is truncated or damaged"
        again = command(self.manifest["kind"], "--resume", "--out", self.path)
        raise InputError(f"{file} {problem}. `{again}` plays that part again.")

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the run's lock. If this ends early, all finished work is kept."""
        lock = filelock.FileLock(self.path / _LOCK, timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"Another process is writing {self.path}. Let it end first.") from None
        except OSError as error:
            raise _unwritable(self.path, error) from None
        try:
            if "checksum" in self.manifest:  # someone may have written since we read it
                self.manifest = Store.open(self.path).manifest
            else:
                refuse_existing(self.path)
            try:
                yield
            except BaseException:
                with contextlib.suppress(RunError):
                    self.flush()
                with contextlib.suppress(RunError):
                    if not self._is_listed:
                        self.commit()
                raise
        finally:
            lock.release()

    def forget_damaged(self) -> None:
        for part in list(self.parts):
            try:
                self.read(part)
            except InputError:
                self.parts.remove(part)

    def sweep(self, folder: str) -> None:
        """Commit, and delete the parts that are not listed, such as a killed run leaves."""
        self.commit()
        listed = {self.path / part["file"] for part in self.parts}
        for file in {
            *(self.path / folder).glob("part-*"),
            *(self.path / folder).glob(".part-*"),
        } - listed:
            file.unlink()

    def add(self, file: str, data: bytes, **facts: object) -> None:
        write_atomically(self.path / file, data)
        self.parts.append({"file": file, **facts, "bytes": len(data), "crc32": zlib.crc32(data)})
        self._is_listed = False
        self.catch_up()

    def replace_parts(self, folder: str, file: str, data: bytes, **facts: object) -> None:
        """The old ones go only once the manifest lists the new one."""
        self.add(file, data, **facts)
        self.parts[:] = [part for part in self.parts if part["file"] == file]
        self.sweep(folder)

    def hold(self, piece: Any, pack: Callable[[list[Any]], None], share: float = 0) -> None:
        """Keep small pieces of work back, for `pack` to `add` as one part.

        That happens after a moment, or once their `share`s of a part add up to one.
        """
        if not self._held:
            self._pack, self._next_flush, self._filled = pack, time.monotonic() + HOLD_SECONDS, 0.0
        self._held.append(piece)
        self._filled += share
        self.catch_up()

    def start_over(self, manifest: Record) -> None:
        """Forget all parts, stored or held. Their files stay."""
        self._pack, self._held = None, []
        self.manifest.clear()
        self.manifest.update(manifest, parts=[])
        self.commit()

    def discard(self, *folders: str) -> None:
        """Delete the run, whose other files are in these folders."""
        for folder in folders:
            shutil.rmtree(self.path / folder, ignore_errors=True)
        for file in MANIFEST, _LOCK:
            (self.path / file).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            self.path.rmdir()

    def flush(self) -> None:
        pack, pieces, self._pack, self._held = self._pack, self._held, None, []
        if pack:
            pack(pieces)

    def catch_up(self) -> None:
        """Write whatever is due. This is also called while waiting, as no more may ever come."""
        if self._held and (self._filled >= 1 or time.monotonic() >= self._next_flush):
            self.flush()
        if not self._is_listed and time.monotonic() >= self._next_commit:
            self.commit()

    def commit(self) -> None:
        """Write the manifest. `catch_up` spends at most a fiftieth of a run's time on that."""
        began = time.monotonic()
        self.parts.sort(key=lambda part: part["file"])
        self.manifest["progress"]["games_done"] = sum(part["games"] for part in self.parts)
        self.manifest["checksum"] = _checksum(self.manifest)
        write_atomically(self.path / MANIFEST, json.dumps(self.manifest, indent=1).encode(), True)
        self._next_commit, self._is_listed = began + 50 * (time.monotonic() - began), True
