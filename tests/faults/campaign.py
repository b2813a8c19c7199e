"""A seeded fault campaign against the Forge binary. Linux only; docs/evidence.md describes it."""

import argparse
import functools
import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

from crowd import crowd
from disk import Disk, MountedDisk
from model import Broken
from processes import Forge
from project import Project
from sabotage import SABOTAGES, catch

# A project is replaced after about this many, so that an operation stays cheap.
ROUNDS = 13
# A campaign in which one of these never happened has proved too little.
REQUIRED = [f"writes acknowledged by {channel}" for channel in ("servers", "commands", "hooks")] + [
    "reads",
    "edits by hand",
]


def in_new_project(binary: Path, disk: Disk, seed: int, play: Callable[[Project], None]) -> Counter[str]:
    folder = disk.folder / f"seed-{seed}"
    project = Project(Forge(binary, folder / "home"), disk, folder / "project", Random(seed))
    try:
        play(project)
    except Broken as error:
        kept = shutil.copytree(folder, tempfile.mkdtemp(prefix="forge-fault-"), dirs_exist_ok=True)
        raise Broken(f"{error}\n  with --seed {seed}, after: {', '.join(project.story)}\n  kept in {kept}") from error
    finally:
        counts = project.close()
        shutil.rmtree(folder)
    return counts


def campaign(binary: Path, disk: Disk, seed: int, operations: int, kills: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for sabotage in SABOTAGES:
        counts += in_new_project(binary, disk, seed, functools.partial(catch, sabotage))
    while counts["operations"] < operations or counts["kills"] < kills:
        counts += in_new_project(binary, disk, seed + counts["projects"], lambda project: project.live(ROUNDS))
        counts["projects"] += 1
        if counts["projects"] % 20 == 0:
            print(f"{counts['operations']:,} operations, {counts['kills']:,} kills", file=sys.stderr)
    if missing := [name for name in REQUIRED if not counts[name]]:
        raise Broken(f"there were no {' and no '.join(missing)}")
    return counts


def open_disk(folder: Path) -> Disk:
    try:
        return MountedDisk(folder)
    except OSError as error:
        print(f"cannot mount a tmpfs ({error}); using a file size limit and file modes instead", file=sys.stderr)
        return Disk(folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the forge program")
    parser.add_argument("--seed", type=int, default=1, help="of the first project; the next gets the next number")
    parser.add_argument("--operations", type=int, default=1500, help="go on until there were this many")
    parser.add_argument("--kills", type=int, default=50, help="and this many")
    parser.add_argument("--records", type=int, default=500, help="in the project where 16 hooks run at once")
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()

    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="forge-campaign-") as folder:
        disk = open_disk(Path(folder))
        try:
            counts = campaign(binary, disk, arguments.seed, arguments.operations, arguments.kills)
            with tempfile.TemporaryDirectory(prefix="forge-crowd-") as large:
                counts += crowd(binary, Path(large), arguments.records, Random(arguments.seed))
        except Broken as error:
            print(f"FAILED: {error}", file=sys.stderr)
            return 1
        finally:
            disk.close()
    for name, count in sorted(counts.items()):
        print(f"{count:>9,}  {name}")
    print(f"No promise was broken. {sum(os.times()[:4]):.0f} s of CPU in {time.monotonic() - started:.0f} s")
    return 0


if __name__ == "__main__":
    sys.exit(main())
