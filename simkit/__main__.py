import atexit
import gc

from simkit.cli import main


def run() -> None:
    """The command as a whole process, which need not take its libraries apart as it ends.

    That saves a seventh of a short run. `loading.run_file` undoes it for the sake of users' code.
    """
    atexit.register(gc.freeze)
    main(prog_name="simkit")


if __name__ == "__main__":
    run()
