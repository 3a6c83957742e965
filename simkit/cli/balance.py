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
@flags.strategies("A skill level to measure, weakest first. [default: the game's own ladder]")
@flags.game
@flags.players
@click.option("--effort", metavar="LEVEL", help="quick, normal (default) or thorough.")
@flags.count("Games for each variant and skill level, in place of what --effort gives.")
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
    strategies: tuple[str, ...],
    thresholds: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Compare variants of a game's rules for fairness and feel."""
    variants: dict[str, Any] = {}
    for file in files if len(files) > 1 else ():
        given = options | {"rules": file}
        flags.take_rules(given)
        variants[file if file not in variants else f"{file}#{len(variants) + 1}"] = given["rules"]
    options["rules"] = files[0] if len(files) == 1 else None
    flags.take_rules(options)
    flags.take_out(options)
    with process.guarding_stdout(as_json):
        result = simkit.balance(
            vary=_by_key("--vary", vary),
            variants=variants or None,
            strategies=strategies or None,
            thresholds=_by_key("--threshold", thresholds),
            **options,
        )
    if as_json:
        tables = {name: process.rows(getattr(result, name)) for name in ("metrics", "differences")}
        facts = {"out": str(result.path), "seed": result.seed, "findings": result.findings}
        process.print_json(facts | tables)
    else:
        click.echo(f"{result}\n\nThe report is {result.path / 'report.html'}")


def _by_key(flag: str, settings: tuple[str, ...]) -> dict[str, str] | None:
    found: dict[str, str] = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals or key in found:
            raise simkit.InputError(f"Write {flag} KEY=VALUE, once for each key, not {setting!r}.")
        found[key] = value
    return found or None
