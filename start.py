"""Runs simkit from a fresh clone, setting up .venv the first time.

python3 start.py tournament     any simkit command
python3 start.py test           the tests
"""

import hashlib
import os
import platform
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def unsupported() -> str:
    system = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    return (
        f"numba, which compiles simkit's games, has no build for {system}. simkit runs on Python "
        "3.11 to 3.15, on Linux (x86-64 or Arm), Windows (x86-64) and Macs with Apple silicon. "
        "On an Intel Mac, use a Linux container; on Apple silicon, use an arm64 Python."
    )


def install(extras: str) -> None:
    """Install the checkout, unless that was done since the dependencies last changed."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing simkit into .venv, which takes a minute or two once.", file=sys.stderr)
    try:
        if not (ENVIRONMENT / "installed-pip").exists():
            venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
            (ENVIRONMENT / "installed-pip").touch()
    except (OSError, subprocess.CalledProcessError):
        sys.exit("Cannot make .venv; see above. It needs Python's venv module, with pip.")
    # Building numba from source needs a matching LLVM, and fails slowly without one.
    options = ["--quiet", "--only-binary=numba,llvmlite", "--editable", f"{ROOT}{extras}"]
    pip = subprocess.run(
        [PYTHON, "-m", "pip", "install", *options], capture_output=True, errors="replace"
    )
    print(pip.stdout + pip.stderr, end="", file=sys.stderr)
    if pip.returncode:
        no_wheel = re.search("No matching distribution found for (numba|llvmlite)", pip.stderr)
        sys.exit(unsupported() if no_wheel else "pip could not install simkit; see above.")
    stamp.write_text(wanted)


def main(words: list[str]) -> None:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit("simkit needs Python 3.11 or later.")
    if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
        sys.exit(unsupported())
    testing = words[:1] == ["test"]
    install("[test]" if testing else "")
    if testing:
        os.chdir(ROOT)
    module = (
        ["pytest", "-n", "auto", "--maxprocesses=4", *words[1:]] if testing else ["simkit", *words]
    )
    if os.name == "nt":
        sys.exit(subprocess.call([PYTHON, "-m", *module]))
    os.execv(PYTHON, [str(PYTHON), "-m", *module])


if __name__ == "__main__":
    main(sys.argv[1:])
