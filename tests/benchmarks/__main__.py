"""Run the `main()` of each named module in this folder, or of all but the largest."""

import argparse
import pkgutil
from importlib import import_module

import pytest

from tests import benchmarks

ON_REQUEST = {"ten_million"}


def main() -> None:
    modules = pkgutil.iter_modules(benchmarks.__path__)
    known = [module.name for module in modules if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="name", help=", ".join(known))
    names = parser.parse_args().names or [name for name in known if name not in ON_REQUEST]
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(known)}")
    for name in names:
        print(f"\n{name}", flush=True)
        try:
            import_module(f"{benchmarks.__name__}.{name}").main()
        except pytest.skip.Exception as reason:
            print(f"skipped: {reason}")


if __name__ == "__main__":
    main()
