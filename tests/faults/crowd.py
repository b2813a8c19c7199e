"""Many hooks at once, in a large project with a cold cache and a slow disk, while worktrees come and go."""

import fcntl
import json
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import views
from model import Broken, Prompts
from processes import Forge
from project import Checkout

HOOKS = 16
ROUNDS = 3
WORDS = ["orders", "billing", "search", "shipping", "refunds", "audit", "tenants", "reports", "uploads", "metrics"]


def _slow_disk(folder: Path) -> str:
    library, source = folder / "slow_disk.so", Path(__file__).with_name("slow_disk.rs")
    subprocess.run(["rustc", "--edition=2024", "--crate-type=cdylib", "-o", library, source], check=True)
    return str(library)


def _fill(root: Path, records: int, random: Random) -> None:
    folder = root / ".forge/model/decisions"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(records):
        title = f"Module m{number} keeps its {' and '.join(random.sample(WORDS, 2))} for {random.randrange(90)} days"
        (folder / f"dec_{number:010}.md").write_text(f"---\ntype: Decision\ntitle: {title}\n---\n")


def _prompt(checkout: Checkout, conversation: int, mark: str) -> tuple[bool, float]:
    """Whether the hook had time to tell of the record, and how long it took."""
    event = {"hook_event_name": "UserPromptSubmit", "session_id": f"s{conversation}", "prompt": views.rule(mark)}
    started = time.monotonic()
    reply = checkout.forge.run(checkout.root, ["hook"], json.dumps(event).encode())
    return "systemMessage" in (reply.value or {}), time.monotonic() - started


def _wait_for_catch_up(root: Path) -> None:
    with (root / ".forge/local/background.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)


def crowd(binary: Path, folder: Path, records: int, random: Random) -> Counter[str]:
    forge, prompts, notes = Forge(binary, folder / "home"), Prompts(), set()
    main = Checkout(forge, folder / "main", "main", prompts, random)
    main.root.mkdir()
    main.git("init", "--quiet", "--template=", "--initial-branch", main.branch)
    forge.require(main.root, "init", "--share", "decisions")
    _fill(main.root, records, random)
    main.git("add", "--all")
    main.git("commit", "--quiet", "--message", "Records")
    forge.environment["LD_PRELOAD"] = _slow_disk(folder)

    answers: list[tuple[bool, float]] = []
    for number in range(ROUNDS):
        side = Checkout(forge, folder / "side", f"side-{number}", prompts, random)
        main.git("worktree", "add", "-b", side.branch, str(side.root))
        marks = [views.new_mark(random) for _ in range(HOOKS)]
        with ThreadPoolExecutor(HOOKS) as pool:
            answers += pool.map(_prompt, [main, side] * HOOKS, range(HOOKS), marks)
        prompts.taken.update(marks)
        notes.add(note := views.new_mark(random))
        forge.require(side.root, "add", f"Seen {note}", "--kind", "note")
        main.git("worktree", "remove", str(side.root))

    _wait_for_catch_up(main.root)
    prompts.check(views.in_model(forge.require(main.root, "model"), "me"))
    if (kept := views.in_files(main.root)[0].keys()) != notes:
        raise Broken(f"the notes {notes - kept} went with their worktrees")
    late = sum(not is_told for is_told, _ in answers)
    slowest = round(1000 * max(seconds for _, seconds in answers))
    return Counter({"crowd: prompts": len(answers), "crowd: finished later": late, "crowd: slowest hook, ms": slowest})
