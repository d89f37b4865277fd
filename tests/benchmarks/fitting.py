"""From arrays to a trained fit and its band at 1,000 points, beside the fastest peers.

A race uses a zero mean and maximum likelihood, and the peers climb from one start. Every run has a
process of its own, which imports its library and fits a few rows before the clock starts. The works
without peers are inputs that gpdesk was not tuned to.
"""

import argparse
import sys
from collections.abc import Sequence
from fnmatch import fnmatch

import pytest

from tests.benchmarks._race import NoResult, Result, race
from tests.benchmarks._works import WORKS, Work

# The time of a fit that is further behind the peer's does not count.
AS_LIKELY = 0.5  # in log likelihood
AS_ACCURATE = 1.02  # in test RMSE
LEAST_ROWS = 150  # of a shrunken work
ROW = "{:<20} {:>10}  {:<12} {:>8} {:>7} {:>14} {:>9}  {}"


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="dev.py bench fitting", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="work", help="names, or patterns such as 'rbf*' (default: all)")
    add("--list", action="store_true", help="name the works and their peers")
    add("--alone", action="store_true", help="run no peers")
    add("--all-peers", action="store_true", help="run the slower peers too")
    add("--shrink", type=float, default=1, metavar="N", help="divide the rows by N, as a check")
    add("--cpu", action="store_true", help="count processor time, for a busy machine")
    add("--limit", type=float, default=400, metavar="S", help="stop a run after S seconds (400)")
    options = parser.parse_args(arguments)
    if options.shrink <= 0:
        parser.error("--shrink must be positive")
    for pattern in options.names:
        if not any(fnmatch(name, pattern) for name in WORKS):
            parser.error(f"there is no work {pattern}; choose from {', '.join(WORKS)}")
    return options


def chosen(patterns: Sequence[str]) -> list[Work]:
    """With the works that they are measured against."""
    names = {name for name in WORKS for pattern in patterns or ["*"] if fnmatch(name, pattern)}
    names |= {WORKS[name].against for name in names}
    return [work for work in WORKS.values() if work.name in names]


def run(work: Work, options: argparse.Namespace) -> dict[str, Result]:
    """Print a line for each contestant."""
    try:
        job = work.job(max(LEAST_ROWS, round(work.rows / options.shrink)))
    except pytest.skip.Exception as reason:
        print(f"{work.name:<20} skipped: {reason}")
        return {}
    peers = () if options.alone else work.peers + (work.slower if options.all_peers else ())
    results, heading = {}, (work.name, f"{len(job.y):,}")
    for name in "gpdesk", *peers:
        try:
            results[name] = found = race(name, job, cpu=options.cpu, limit=options.limit)
            rmse = "" if found.rmse is None else f"{found.rmse:.4g}"
            costs = f"{found.seconds:.3f}", f"{found.megabytes:.0f}"
            cells = *costs, f"{found.likelihood:.2f}", rmse, found.note
        except NoResult as reason:
            cells = "", "", "", "", reason
        print(ROW.format(*heading, name, *cells).rstrip(), flush=True)
        heading = "", ""
    return results


def beside_peers(work: Work, ours: Result, peers: dict[str, Result]) -> str:
    name, theirs = min(peers.items(), key=lambda item: item[1].seconds)
    ratio = theirs.seconds / ours.seconds
    if work.by_rmse:
        good = ours.rmse <= AS_ACCURATE * theirs.rmse
        quality = f"test RMSE {ours.rmse / theirs.rmse - 1:+.1%}"
    else:
        good = ours.likelihood >= theirs.likelihood - AS_LIKELY
        quality = f"log likelihood {ours.likelihood - theirs.likelihood:+.2f}"
    verdict = met(ratio >= work.speed_up) if good else "worse fit"
    return f"{ratio:.1f}x as fast as {name}, {quality}; target {work.speed_up}x: {verdict}"


def beside_earlier(work: Work, ours: Result, earlier: Result) -> str:
    time, memory = ours.seconds / earlier.seconds, ours.megabytes / earlier.megabytes
    ratios = f"{time:.1f}x the time and {memory:.1f}x the memory of {work.against}"
    return f"{ratios}; at most {work.at_most}x: {met(max(time, memory) <= work.at_most)}"


def met(condition: bool) -> str:
    return "met" if condition else "missed"


def main(arguments: Sequence[str] = ()) -> None:
    options = parse(arguments)
    works = chosen(options.names)
    if options.list:
        for work in works:
            peers = ", ".join([*work.peers, *(f"({name})" for name in work.slower)])
            print(f"{work.name:<20} {work.rows:>10,}  {peers}".rstrip())
        return
    clock = "CPU s" if options.cpu else "seconds"
    print(
        ROW.format("work", "rows", "library", clock, "peak MB", "log likelihood", "test RMSE", "")
    )
    done, verdicts = {}, []
    for work in works:
        peers = run(work, options)
        if not (ours := peers.pop("gpdesk", None)):
            verdicts.append((work.name, "no result"))
            continue
        done[work.name] = ours
        if peers:
            verdicts.append((work.name, beside_peers(work, ours, peers)))
        elif work.peers and not options.alone:
            verdicts.append((work.name, f"no result from {', '.join(work.peers)}"))
        limits = (ours.seconds, work.seconds, "s"), (ours.megabytes, work.megabytes, "MB")
        for used, most, unit in (limit for limit in limits if limit[1]):
            target = f"at most {most} {unit}: {met(used <= most)}"
            verdicts.append((work.name, f"{used:.4g} {unit}; {target}"))
        if work.against in done:
            verdicts.append((work.name, beside_earlier(work, ours, done[work.against])))
    print("\nThe targets are for the full sizes." if options.shrink != 1 else "")
    for name, verdict in verdicts:
        print(f"{name:<20} {verdict}")


if __name__ == "__main__":
    main(sys.argv[1:])
