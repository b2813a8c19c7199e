"""Sends `forge serve` mutated messages. It must answer each request once, in JSON-RPC, and keep its files sound."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from model import Broken
from processes import Forge, Json, message

BATCH = 200
INTERNAL_ERROR = -32603
STEP = {"phaseId": "parse", "stepId": "rows"}
NOTE = {"kind": "fact", "text": "Größe 数据", "keywords": ["tide"], "relatedFiles": ["src/a.rs"]}
RECORD = {"kind": "decision", "statement": "Use Redis", "quote": "We use Redis", "forbids": ["/a+/"], "topic": "cache"}
CALLS: list[tuple[str, Json]] = [
    ("forge_load", {"mode": "compact"}),
    ("forge_checkpoint", {"note": NOTE, "session": {"nextStep": "Test"}, "completedSteps": [STEP]}),
    ("forge_update", {"action": "add_phase", "title": "Parse", "steps": [{"title": "Rows"}], "position": 0}),
    ("forge_update", {"action": "update_step", **STEP, "status": "done", "position": 1}),
    ("forge_update", {"action": "upsert_issue", "id": "slow", "title": "Slow", "status": "open"}),
    ("forge_update", {"action": "update_record", "id": "slow", "title": "Slower", "clear": ["detail"]}),
    ("forge_update_shape", {"action": "upsert_part", "part": {"name": "Core", "role": "Sums", "supports": ["a"]}}),
    ("forge_shape", {"domains": ["parts"]}),
    ("forge_recall", {"query": "tide redis", "kinds": ["note"], "limit": 3, "offset": 1}),
    ("forge_recall", {"id": "slow", "offset": 2}),
    ("forge_process_turn", {"text": "We use Redis. No Kafka.", "previous": "Which?", "records": [RECORD]}),
    ("forge_approve", {"decisionHint": "Redis"}),
]
REQUESTS: list[Json] = [{"method": "tools/call", "params": {"name": name, "arguments": given}} for name, given in CALLS]
REQUESTS += [{"method": "resources/read", "params": {"uri": "forge://brief"}}, {"method": "ping", "params": {}}]
VALUES: list[Any] = [
    None,
    True,
    0,
    -1,
    1.5,
    2**63,
    10**30,
    "",
    " ",
    "é" * 300,
    "\ud83d",
    "\0",
    "a\n---\n",
    [],
    {},
    [[]],
]
PIECES = [b'"', b"\\", b"{", b"}", b"[" * 200, b",", b"\r", b"\xff", b"\xef\xbb\xbf", b"\0", b"\\ud83d", b'"id":', b""]


def changed(value: Any, random: Random) -> Any:
    """`value` with one part of it replaced, repeated or left out."""
    if not value or not isinstance(value, dict | list) or random.random() < 0.1:
        return random.choice([*VALUES, [value], [value, value]])
    if isinstance(value, list):
        return [changed(value[0], random), *value[1:]]
    key = "arguments" if "arguments" in value and random.random() < 0.9 else random.choice(list(value))
    if random.random() < 0.1:
        return {other: part for other, part in value.items() if other != key}
    return value | {key: changed(value[key], random)}


def batch(random: Random) -> tuple[list[bytes], list[int]]:
    """Lines, and the ids of those among them that are still requests."""
    lines, requests = [], []
    # No one change turns one of these ids into another.
    for number in random.sample(range(10**11, 10**12), BATCH):
        request = random.choice(REQUESTS)
        if random.random() < 0.7:
            # Some stay as they are, and make the records that others name.
            parameters = changed(request["params"], random) if random.random() < 0.8 else request["params"]
            lines.append(message(id=number, method=request["method"], params=parameters))
            requests.append(number)
        else:
            line = message(id=number, **request)
            at = random.randrange(len(line))
            lines.append(line[:at] + random.choice(PIECES) + line[at : len(line) - 1][random.randrange(3) :] + b"\n")
    return lines, requests


def check(forge: Forge, root: Path, random: Random) -> int:
    """Returns how many calls succeeded."""
    forge.require(root, "init")
    lines, requests = batch(random)
    answers = forge.converse(root, lines)
    for answer in answers:
        is_well_formed = answer.get("jsonrpc") == "2.0" and ("result" in answer) != ("error" in answer)
        if not is_well_formed or answer.get("error", {}).get("code") == INTERNAL_ERROR:
            raise Broken(f"the server answered {answer}")
    counts = Counter(json.dumps(answer.get("id")) for answer in answers)
    for number in requests:
        if counts[str(number)] != 1:
            line = next(line for line in lines if str(number).encode() in line)
            raise Broken(f"{counts[str(number)]} answers to {line!r}")
    if warnings := forge.require(root, "brief")["warnings"]:
        raise Broken(f"the calls left damage: {warnings}")
    return sum("result" in answer and not answer["result"].get("isError") for answer in answers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the forge program")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--messages", type=int, default=1000)
    arguments = parser.parse_args()

    succeeded = 0
    for seed in range(arguments.seed, arguments.seed + max(1, arguments.messages // BATCH)):
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as root:
            try:
                succeeded += check(Forge(arguments.binary.resolve(), Path(home)), Path(root), Random(seed))
            except Broken as error:
                print(f"FAILED with --seed {seed}: {error}", file=sys.stderr)
                return 1
    print(f"{arguments.messages:,} messages, of which {succeeded:,} were carried out")
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
