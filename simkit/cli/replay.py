from pathlib import Path

import click

import simkit
from simkit.cli import flags, process


@click.command("replay")
@click.argument("run")
@click.argument("game_id", metavar="[GAME]", type=int, required=False)
@flags.strategies("Your own strategies again, if the run has any.")
@flags.own_game
@click.option("--find", metavar="KIND", help="Pick the game: closest, blowout or upset.")
@click.option("--review", is_flag=True, help="Judge each move by search and flag the mistakes.")
@click.option(
    "--advise", is_flag=True, help="Say what to play where a saved game stops. [default: if typed]"
)
@click.option(
    "--samples",
    default=1000,
    metavar="N",
    show_default=True,
    help="Deals that --review tries for each move.",
)
@click.option("--html", is_flag=True, help="Write a page to step through.")
@click.option("--out", metavar="FILE", help="Where --html writes. [default: in the run's folder]")
@flags.no_compile
@flags.as_json
def command(
    run: str,
    game_id: int | None,
    strategies: tuple[str, ...],
    game: str | None,
    find: str | None,
    review: bool,
    advise: bool,
    samples: int,
    html: bool,
    out: str | None,
    compiled: bool,
    as_json: bool,
) -> None:
    """Show one game of a run, or a transcript that was saved or typed."""
    from simkit.report.progress import Progress
    from simkit.runs.store import write_file

    if out and not html:
        raise simkit.InputError("--out names the page, so it needs --html.")
    source = Path(run).expanduser()
    with process.guarding_stdout(as_json), Progress(True):
        if source.is_file():
            transcript, page = simkit.load(source), source.with_suffix(".html")
        else:
            transcript = _from_run(source, game_id, find, game, strategies, compiled)
            page = source / f"game-{transcript['game_id']}.html"
        if review:
            transcript.review(samples, game if source.is_file() else None)
        if advise or (transcript.get("unfinished") and "seed" not in transcript):
            _advise(transcript, samples, game, advise)
    if html:
        written = write_file(out or page, transcript.html().encode())
        click.echo(f"Wrote {written}", err=as_json)
    if as_json:
        process.print_json(transcript)
    elif not html:
        click.echo(str(transcript))


def _advise(transcript: "simkit.Transcript", samples: int, game: str | None, must: bool) -> None:
    try:
        transcript.advise(samples, game)
    except simkit.InputError as error:
        if must:
            raise
        click.echo(str(error), err=True)


def _from_run(
    path: Path,
    game_id: int | None,
    find: str | None,
    game: str | None,
    strategies: tuple[str, ...],
    compiled: bool,
) -> "simkit.Transcript":
    from simkit.replay.rerun import StoredTournament
    from simkit.runs.pool import Pool
    from simkit.runs.store import Store

    run = Store.open(path, "tournament")
    if (game_id is None) == (find is None):
        raise simkit.InputError("Give either a game's number or --find closest|blowout|upset.")
    number = simkit.load(path).find(find) if game_id is None else game_id
    return StoredTournament(run, game, strategies).replay(number, Pool(1, compiled=compiled))
