"""Run the named benchmarks, or all of them. The last line is their ratios, as JSON."""

import argparse
import json
from importlib import import_module
from pathlib import Path

NAMES = sorted({path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"comparing"})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"There is no benchmark {unknown[0]!r}. Choose from {', '.join(NAMES)}.")
    ratios = {}
    for name in names:
        found = import_module(f"benchmarks.{name}").measure()
        print(f"{name}: {found.fairhall:,.0f} {found.unit}; {found.baseline_name}: {found.baseline:,.0f}")
        ratios[name] = round(found.ratio, 2)
    print(json.dumps({"ratios": ratios}))


main()
