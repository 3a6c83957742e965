"""The flags that commands share, spelled once."""

from collections.abc import Callable
from typing import Any

import click

import simkit

Decorator = Callable[[Any], Any]


def _together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


GAME = "NAME|FILE.py[::Class]"
game = click.option(
    "--game", metavar=GAME, help="One of `simkit games`, or your own. [default: the first]"
)
own_game = click.option(
    "--game", metavar="FILE.py[::Class]", help="Your own game again, if it is of one."
)
players = click.option("--players", type=int, metavar="N", help="Seats at the table.")
seed = click.option(
    "--seed", type=int, metavar="N", help="Fixes all chance. [default: drawn and printed]"
)
objective = click.option(
    "--objective", metavar="KIND", help="win or score. [default: win, if the game has winners]"
)
as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object and nothing else."
)
no_compile = click.option(
    "--no-compile",
    "compiled",
    flag_value=False,
    default=True,
    help="Run your code in plain Python on one thread, for a debugger.",
)
rules = _together(
    click.option(
        "--rules", metavar="FILE.toml", help="Rule options; `simkit rules` prints such a file."
    ),
    click.option(
        "--set", "settings", metavar="KEY=VALUE", multiple=True, help="Change one rule option."
    ),
)
run_directory = _together(
    click.option("--out", metavar="DIR", help="The run's folder. [default: new, in results/]"),
    click.option("--resume", is_flag=True, help="Continue the run in --out."),
)
execution = _together(
    click.option("--workers", type=int, metavar="N", help="[default: one for each core]"),
    click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster."),
    click.option(
        "--move-timeout",
        default=60.0,
        metavar="SECONDS",
        show_default=True,
        help="End the run if one move takes longer.",
    ),
    no_compile,
)


def strategies(help: str) -> Decorator:
    metavar = "[LABEL=]NAME[:key=value,...]"
    return click.option("-s", "--strategy", "strategies", metavar=metavar, multiple=True, help=help)


def count(help: str) -> Decorator:
    return click.option("--games", metavar="N", help=f"{help} Also written 1e6 or 2M.")


def run_options(games_help: str) -> Decorator:
    shared = game, players, count(games_help), seed, rules, run_directory, execution, as_json
    return _together(*shared)


def take_rules(options: dict[str, Any]) -> None:
    """Replace the values of --rules and --set in `options` with the rules that they make.

    On resuming, they start from the run's own game and rules.
    """
    source, settings = options["rules"], options.pop("settings")
    if not (source or settings):
        return
    from simkit.lookup import catalogue
    from simkit.runs.store import Store

    if options.get("resume") and options["out"]:
        stored = Store.open(options["out"]).manifest
        game, source = catalogue.of_record(stored), source or stored["rules"]
    else:
        game = options["game"] = catalogue.get(options["game"])
    options["rules"] = game.rules(source)._with_settings(settings)


def take_out(options: dict[str, Any]) -> None:
    from simkit.runs.run import NewResultsFolder

    options["out"] = options["out"] or NewResultsFolder()


def by_key(flag: str, settings: tuple[str, ...]) -> dict[str, str] | None:
    from simkit.core.options import split_setting

    found: dict[str, str] = {}
    for setting in settings:
        key, equals, value = split_setting(setting)
        if not equals or key in found:
            raise simkit.InputError(f"Write {flag} KEY=VALUE, once for each key, not {setting!r}.")
        found[key] = value
    return found or None
