from typing import Any

import click

import simkit
from simkit.cli import flags, process


@click.command("balance")
@click.option(
    "--vary",
    metavar="KEY=V1,V2,...",
    multiple=True,
    help="Compare these values of a rule option, or of players.",
)
@click.option(
    "--rules",
    "files",
    metavar="FILE.toml",
    multiple=True,
    help="The base rules; give several files to compare them.",
)
@click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    help="Change one rule option in every variant.",
)
@flags.strategies("A skill level to measure, weakest first. [default: the game's own]")
@click.option(
    "--game",
    "games_named",
    metavar=flags.GAME,
    multiple=True,
    help="One of `simkit games`, or your own; give several to compare them.",
)
@flags.players
@click.option("--effort", metavar="LEVEL", help="quick, normal (default) or thorough.")
@flags.count("Games for each variant and skill level, in place of what --effort gives.")
@click.option(
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    help="Compare only this metric, such as one of the game's own. That takes seconds.",
)
@click.option(
    "--threshold",
    "thresholds",
    metavar="METRIC=SIZE",
    multiple=True,
    help="The least difference that matters: a number, or a share of the value such as 10%.",
)
@click.option("--independent", is_flag=True, help="Give each variant its own deals.")
@flags.seed
@flags.run_directory
@flags.execution
@flags.as_json
def command(
    vary: tuple[str, ...],
    files: tuple[str, ...],
    games_named: tuple[str, ...],
    strategies: tuple[str, ...],
    thresholds: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Compare variants of a game's rules for fairness and feel."""
    variants: dict[str, Any] = {}
    for file in files if len(files) > 1 else ():
        label = file if file not in variants else f"{file}#{len(variants) + 1}"
        variants[label] = _rules(file, games_named, options)
    options["rules"] = _rules(files[0] if len(files) == 1 else None, games_named, options)
    del options["settings"]
    flags.take_out(options)
    with process.guarding_stdout(as_json):
        result = simkit.balance(
            game=games_named or None,
            vary=flags.by_key("--vary", vary),
            variants=variants or None,
            strategies=strategies or None,
            thresholds=flags.by_key("--threshold", thresholds),
            **options,
        )
    if as_json:
        names = "answers", "metrics", "differences", "roles"
        tables = {name: process.rows(getattr(result, name)) for name in names}
        facts = {"out": str(result.path), "seed": result.seed, "findings": result.findings}
        process.print_json(facts | tables)
    else:
        click.echo(f"{result}\n\nThe report is {result.path / 'report.html'}")


def _rules(file: str | None, games_named: tuple[str, ...], options: dict[str, Any]) -> Any:
    """Several games each have their own defaults, so they get only the options that are named."""
    from simkit.core import text
    from simkit.core.options import read_rules, with_settings

    if games_named[1:]:
        values = text.by_key(file, read_rules(file)) if file else {}
        return with_settings(values, options["settings"]) or None
    flags.take_rules(
        given := options | {"rules": file, "game": games_named[0] if games_named else None}
    )
    return given["rules"]
