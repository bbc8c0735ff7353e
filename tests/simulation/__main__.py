"""Runs the simulation on all cores: `python -m tests.simulation --fights 10000`, or `--seed 17` for one."""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.simulation.fights import KINDS, blame, fight


def outcome(seed, kind):
    """What happened in the fight, and what went wrong, if anything."""
    try:
        return fight(seed, kind=kind).tally, ""
    except Exception as error:
        return Counter(), blame(seed, kind, error)


def figures(tally):
    return ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in sorted(tally.items()))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first fight's")
    parser.add_argument("--fights", type=int, default=1)
    parser.add_argument("--kind", choices=sorted(set(KINDS)), help="in place of the one that the seed picks")
    parser.add_argument("--workers", type=int, help="one for each core, unless given")
    asked = parser.parse_args()
    if asked.fights == 1:
        world = fight(asked.seed, kind=asked.kind)
        print(f"Nothing is amiss. Frames: {world.fingerprint}\n{figures(world.tally)}")
        return
    seeds, total, failed, began = range(asked.seed, asked.seed + asked.fights), Counter(), 0, time.monotonic()
    with ProcessPoolExecutor(asked.workers) as pool:
        outcomes = pool.map(outcome, seeds, [asked.kind] * len(seeds), chunksize=10)
        for done, (tally, failure) in enumerate(outcomes, 1):
            total += tally
            if failure:
                failed += 1
                print(failure, flush=True)
            if done % 1000 == 0 or done == len(seeds):
                print(f"{done:,} fights, {failed:,} failed, {time.monotonic() - began:.0f} s", flush=True)
    print(figures(total))
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
