#!/bin/sh
# How this folder was made, by simkit 0.3.0. It is never run again.
set -e
simkit rules --game caravan.py --set Camel.cost=2 >caravan.toml
run() { name=$1 && shift && simkit "$@" --seed 1 --out "$name"; }
run caravan-player train --game caravan.py --games 400
run caravan tournament --game caravan.py -s caravan-player -s caravan.py::Choosy -s mcts:iterations=8 --rules caravan.toml --games 24
run tideport tournament --game tideport -s trader -s money --set Siren.cost=6 --games 24
run masks tournament --game masks -s random --games 24
run hunt tournament --game hunt.py -s random -s mcts:iterations=8 --games 48
run climb tournament --game climb.py -s random -s mcts:iterations=8 --games 48
run by-score compare steady random --game pig --objective score
run impact impact --game caravan.py -s caravan.py::Choosy --games 400
run prices impact --game tideport -s trader --adjust cost --keep Isle --keep Farm --keep Pearl --keep Ingot --games 400
run pig-balance balance --game pig --vary goal=20,30 --games 122
run hunt-balance balance --game hunt.py --games 122
run one-metric balance --game crazy_eights --vary draws=1,3 -s saver --metric went_out --games 122
simkit replay caravan 7 --game caravan.py -s caravan-player -s caravan.py --json >caravan.json
simkit replay tideport 7 --json >tideport.json
simkit replay masks 7 --review --json >masks.json
simkit replay hunt 7 --game hunt.py --json >hunt.json
printf 'pick Sandwich\nquit\n' | simkit play --game picnic -s greedy --seed 1 --out played.json
python -c "
import gzip, json, pathlib, pandas, simkit
def read(result):
    for name in dir(result):
        try:
            value = None if name[0] == '_' or name in ('path', 'seconds') else getattr(result, name)
        except simkit.NotEnoughData:
            continue
        if isinstance(value, pandas.DataFrame):
            yield name, json.loads(value.to_json(orient='split', double_precision=15))
        elif isinstance(value, (int, float, str)) and value != str(result.path):
            yield name, value
runs = (file.parent for file in sorted(pathlib.Path().glob('*/manifest.json')))
found = {run.name: dict(read(simkit.load(run))) for run in runs}
pathlib.Path('as-read.json.gz').write_bytes(gzip.compress(json.dumps(found).encode()))
"
find . \( -name '*.html' -o -name '*.png' -o -name .lock \) -delete
