"""Whose a module is: simkit's own, bundled with it, an installed library's, or a user's."""

import functools
import sys
import sysconfig
from pathlib import Path

_LIBRARY_PATHS = "stdlib", "platstdlib", "purelib", "platlib"
_LIBRARY_FOLDERS = [Path(sysconfig.get_path(name)).resolve() for name in _LIBRARY_PATHS]


def is_internal(module: str | None) -> bool:
    """Whether a module is simkit's. Bundled strategies and games count as a user's."""
    return f"{module}.".startswith("simkit.") and not is_bundled(module)


def is_bundled(module: str | None) -> bool:
    return f"{module}.".startswith(("simkit.strategies.", "simkit.games."))


def is_installed(module: str | None) -> bool:
    """Whether a module comes from Python or from an installed package other than simkit."""
    loaded = sys.modules.get(module or "builtins")
    if loaded is None or str(module).partition(".")[0] in ("__main__", "simkit"):
        return False
    file = vars(loaded).get("__file__")
    if file is None:
        return loaded.__name__.partition(".")[0] in sys.stdlib_module_names
    return is_in_library(file)


@functools.cache
def is_in_library(file: str) -> bool:
    """Homebrew, Debian and some installers reach a library through symbolic links."""
    given = Path(file)
    paths = given, given.resolve(), given.parent.resolve() / given.name
    return any(
        {"site-packages", "dist-packages"} & {*path.parts}
        or any(map(path.is_relative_to, _LIBRARY_FOLDERS))
        for path in paths
    )


def is_followed(module: str | None, referrer: str | None) -> bool:
    """Whether code in `module` is part of what `referrer` is, or a library that it merely uses."""
    package = str(module).partition(".")[0]
    return package in ("simkit", str(referrer).partition(".")[0]) or not is_installed(module)
