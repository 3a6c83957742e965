from typing import Any

import click

import simkit
from simkit.cli import flags, process

_FIELDS = "entry games opponents objective win_rate ci_low ci_high fair_share score seed".split()


@click.command("train")
@flags.game
@flags.players
@flags.count("Train for so many games.")
@click.option("--minutes", type=float, metavar="M", help="Or for so long. [default: 2]")
@flags.objective
@click.option(
    "--against",
    "-s",
    metavar="ENTRY",
    multiple=True,
    help="Train a challenger against this opponent. [default: self-play]",
)
@click.option(
    "--vary",
    metavar="KEY=V1,V2,...",
    multiple=True,
    help="Learn all these values of a rule option, or of players.",
)
@flags.seed
@flags.rules
@flags.run_directory
@flags.execution
@flags.as_json
def command(against: tuple[str, ...], vary: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Train a player by self-play, or see how exploitable one is."""
    flags.take_rules(options)
    flags.take_out(options)
    with process.guarding_stdout(as_json):
        result = simkit.train(against=against or None, vary=flags.by_key("--vary", vary), **options)
    if as_json:
        facts = process.facts(result, _FIELDS)
        process.print_json(facts | {"out": str(result.path)})
    else:
        from simkit.commands.train.report import next_step

        lines = [*result._document.warnings, *result._document.findings]
        lines += ["{}\n  {}".format(*next_step(result))]
        click.echo("\n".join([*lines, f"The report is {result.path / 'report.html'}"]))
