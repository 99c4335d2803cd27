"""Run the named benchmarks, or all of them. The last line is their ratios, as JSON."""

import argparse
import inspect
import json
import resource
from importlib import import_module
from pathlib import Path

import uvloop

NAMES = sorted({path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"comparing"})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"There is no benchmark {unknown[0]!r}. Choose from {', '.join(NAMES)}.")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 20_000), most_files))
    ratios = {}
    for name in names:
        found = import_module(f"benchmarks.{name}").measure()
        found = uvloop.run(found) if inspect.iscoroutine(found) else found
        figures = f"{found.fairhall:,.1f} {found.unit}; {found.baseline_name}: {found.baseline:,.1f}"
        print(f"{name}: {figures}" + (f" ({found.note})" if found.note else ""), flush=True)
        ratios[name] = float(f"{found.ratio:.3g}")
    print(json.dumps({"ratios": ratios}))


main()
