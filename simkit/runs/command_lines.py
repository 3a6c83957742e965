"""The commands that repeat, resume or replay a stored run, as reports and errors print them."""

from collections.abc import Iterable

from simkit.core import text
from simkit.core.adapter import GameAdapter
from simkit.core.options import GameRules
from simkit.core.text import Record
from simkit.lookup import catalogue
from simkit.runs.manifests import each_game, game_and_rules, sides_of
from simkit.runs.store import Store


def own_code_flags(record: Record) -> list[str]:
    """The flags that name a run's own games and strategies again."""
    names = dict.fromkeys(e["name"] for e in record["entrants"] if not e["bundled"])
    game_list = [
        game for game in map(catalogue.of_record, each_game(record)) if not game.is_bundled
    ]
    return [*game_flags(game_list), *(word for name in names for word in ("-s", name))]


def game_flags(game_list: Iterable[GameAdapter]) -> list[str]:
    return [word for game in game_list for word in ("--game", game.source)]


def objective_flags(record: Record) -> list[str]:
    """Unless it is the game's own."""
    usual = sides_of(record).objective(None)
    return [] if record.get("objective", usual) == usual else ["--objective", record["objective"]]


def rule_settings(rules: GameRules) -> list[str]:
    """The rules that are not at their default, as they are typed after --set."""
    changes = rules._changes().items()
    return [f"{k}={v if isinstance(v, str) else text.to_toml(v)}" for k, v in changes]


def rule_flags(rules: GameRules) -> list[str]:
    return [word for setting in rule_settings(rules) for word in ("--set", setting)]


def setup_flags(record: Record) -> list[object]:
    """The flags that give a run's game, players, seed and rules."""
    game_list, (_, rules) = map(catalogue.of_record, each_game(record)), game_and_rules(record)
    players = ["--players", record["players"]] if record.get("players") else []
    changes = [] if "given_rules" in record else rule_flags(rules)
    return [*game_flags(game_list), *players, "--seed", record["seed"], *changes]


def entry(record: Record, index: int) -> str:
    """As it is typed, with its label if that is not the automatic one."""
    label, written = record["entrants"][index]["label"], record["entrants"][index]["entry"]
    automatic = label.partition("#")[0] == written.rpartition("::")[2]
    return written if automatic else f"{label}={written}"


def entry_flags(record: Record, indices: Iterable[int]) -> list[str]:
    return [word for index in indices for word in ("-s", entry(record, index))]


def resume_command(run: Store) -> str:
    flags = own_code_flags(run.manifest)
    return text.command(run.manifest["kind"], "--resume", "--out", run.path, *flags)
