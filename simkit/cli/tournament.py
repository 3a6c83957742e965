from typing import Any

import click

import simkit
from simkit.cli import flags, process

_WIDEST_GRID = 10


@click.command("tournament")
@flags.strategies("An entrant: a bundled name or FILE.py[::Class]. [default: the game's own]")
@flags.game
@flags.players
@flags.count("Games to play, rounded up to whole blocks.")
@flags.seed
@flags.rules
@click.option("--lineup", is_flag=True, help="The entries are the one table to play.")
@click.option(
    "--schedule", metavar="KIND", help="round-robin (default), or mixed for tables with repeats."
)
@flags.objective
@flags.run_directory
@click.option("--no-report", "report", flag_value=False, default=True, help="Write no report.html.")
@flags.execution
@flags.as_json
def command(strategies: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Play a round robin and rank the strategies."""
    flags.take_rules(options)
    flags.take_out(options)
    with process.guarding_stdout(as_json):
        result = simkit.run_tournament(strategies or None, **options)
    if as_json:
        process.print_json(summary(result))
    else:
        show(result)


def summary(result: "simkit.Result") -> dict[str, Any]:

    return {
        "game": result.game,
        "players": result.players,
        "games": result.games_played,
        "seed": result.seed,
        "objective": result.objective,
        "complete": result.complete,
        "unfinished": result._tally.unfinished,
        "out": str(result.path),
        "standings": process.rows(result.standings),
        "head_to_head": process.rows(result.head_to_head),
        "seats": process.rows(result.seats),
        "roles": process.rows(result.roles),
    }


def show(result: "simkit.Result") -> None:
    from simkit.commands.tournament import report
    from simkit.report import document

    console, tables = process.console(), [report.standings_table(result)]
    is_telling = result.objective == "win" or not result._tally.sides.has_opponents
    if is_telling and 1 < len(result.standings) <= _WIDEST_GRID:
        tables.append(report.head_to_head_table(result))
    if result._tally.sides.has_opponents:
        tables.append(report.seats_table(result))
    if report.has_roles(result):
        tables.append(report.roles_table(result))
    click.echo(f"{result._title}\n")
    for table in tables:
        table.print(console)
        click.echo()
    notes = [*result._warnings, *result._document.findings[:2], document.assumed_line(result.rules)]
    click.echo("\n".join([*filter(None, notes), f"Results are in {result._run.path}"]))
