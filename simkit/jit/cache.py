"""The compile cache: one file for each key, written atomically and checked when read."""

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path

import platformdirs

_CHECKSUM = hashlib.sha256().digest_size


def folder() -> Path:
    return Path(os.environ.get("SIMKIT_CACHE_DIR") or platformdirs.user_cache_dir("simkit"))


def read(key: str) -> bytes | None:
    """What was stored under `key`, unless it is missing or damaged."""
    try:
        stored = (folder() / key).read_bytes()
    except OSError:
        return None
    checksum, payload = stored[:_CHECKSUM], stored[_CHECKSUM:]
    return payload if hashlib.sha256(payload).digest() == checksum else None


def write(key: str, payload: bytes) -> None:
    """Store `payload` if that is possible. Without a cache each process simply compiles anew."""
    with contextlib.suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.NamedTemporaryFile(dir=folder(), prefix=".", delete=False) as file:
            file.write(hashlib.sha256(payload).digest() + payload)
        Path(file.name).replace(folder() / key)
