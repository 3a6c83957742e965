"""Runs simkit from a fresh clone, setting up .venv the first time.

python3 start.py tournament     any simkit command
python3 start.py test           the tests
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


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
        pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}{extras}"]
        subprocess.run(pip, check=True, stdout=sys.stderr)
    except (OSError, subprocess.CalledProcessError):
        sys.exit("The installation failed; see above. It needs the network, and venv with pip.")
    stamp.write_text(wanted)


def main(words: list[str]) -> None:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit("simkit needs Python 3.11 or later.")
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
