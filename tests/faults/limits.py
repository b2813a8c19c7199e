"""Tries each limit of docs/reference.md at it, just past it and far past it, under a cap on memory and CPU time."""

import argparse
import functools
import json
import re
import resource
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from model import Broken
from processes import Forge, Json, message

KIB, MIB = 1 << 10, 1 << 20
CPU_SECONDS = 10
# More than the cap on memory, so that input of this size cannot have been held.
FLOOD = 300 * MIB
PROSE = "We must never use the old token for größer orders, because it is slow. "


def text(size: int, unit: str = PROSE) -> str:
    """Exactly `size` bytes, with no white space at the end."""
    cut = (unit.encode() * (size // len(unit) + 1))[: size - 1].decode(errors="ignore")
    return cut + "x" * (size - len(cut.encode()))


class Trial:
    """A new project. Each method returns the complaint that Forge made, or "" if it made none."""

    def __init__(self, forge: Forge, root: Path) -> None:
        self.forge, self.root = forge, root
        root.mkdir()
        forge.require(root, "init")

    def command(self, *arguments: str, stdin: bytes = b"") -> str:
        reply = self.forge.run(self.root, list(arguments), stdin)
        return reply.refusal or "".join(map(json.dumps, (reply.value or {}).get("warnings", [])))

    def result(self, tool: str, **arguments: object) -> Json:
        line = message(id=1, method="tools/call", params={"name": tool, "arguments": arguments})
        answer = self.forge.converse(self.root, [line])[0]
        return answer.get("result") or {"isError": True, "content": [{"text": answer["error"]["message"]}]}

    def call(self, tool: str, **arguments: object) -> str:
        result = self.result(tool, **arguments)
        return result["content"][0]["text"] if result.get("isError") else ""

    def note(self, **fields: object) -> str:
        return self.call("forge_checkpoint", note={"kind": "fact", "text": "Tide", **fields})

    def write(self, path: str, content: str) -> Path:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)
        return file

    def brief_with(self, path: str, content: str) -> str:
        self.write(path, content)
        return self.command("brief")

    def import_page(self, name: str, content: str) -> str:
        self.write(f"in/{name}", content)
        self.write("in/other.md", "# Other\n")
        return self.command("docs", "import", "in", "--out", "out")


def mcp_message(trial: Trial, size: int) -> str:
    ping = message(id=1, method="ping").rstrip()
    answers = trial.forge.converse(trial.root, [ping.ljust(size) + b"\n", message(id=2, method="ping")])
    if len(answers) != 2:
        raise Broken(f"two messages got the answers {answers}")
    return "".join(answer["error"]["message"] for answer in answers if "error" in answer)


def message_values(trial: Trial, count: int) -> str:
    # Four keys of the message and one of `params` count too.
    line = message(id=1, method="ping", params={"own": ["@"]}).replace(b'"@"', b"0," * (count - 6) + b"0")
    return str(trial.forge.converse(trial.root, [line])[0].get("error", ""))


def hook_payload(trial: Trial, size: int) -> str:
    payload = json.dumps({"hook_event_name": "SessionEnd", "session_id": "a"}).encode()
    trial.command("hook", stdin=payload.ljust(size))
    # A hook only notes how it went, for `forge doctor`. One whose input never ends in time knows no project.
    notes = [json.loads(file.read_text()) for file in (trial.root / ".forge/local/hooks").glob("*")]
    return "".join(note.get("failure") or "" for note in notes) if notes else "out of time"


def file_size(trial: Trial, size: int) -> str:
    note = '{"id": "note_%07d", "kind": "fact", "text": "' + "tide " * 800 + '"}'
    count = min(size, 64 * MIB) // (len(note) + 10)
    file = trial.write(".forge/memory.json", '{"notes": [' + ",".join(note % n for n in range(count)) + "]}")
    with file.open("ab") as end:
        end.write(b" " * (min(size, 65 * MIB) - end.tell()))
        end.truncate(size)
    return trial.command("brief")


def nesting(trial: Trial, depth: int) -> str:
    return trial.brief_with(".forge/plan.json", '{"own": [' + "[" * depth + "]" * depth + "]}")


def record_frontmatter(trial: Trial, size: int) -> str:
    head = "type: Decision\ntitle: Use tides\nown: "
    return trial.brief_with(".forge/model/decisions/a.md", f"---\n{head.ljust(size - 1, 'x')}\n---\n")


def agent_records(trial: Trial, count: int) -> str:
    records = [{"kind": "decision", "statement": f"Use tide{n}", "quote": f"tide{n}"} for n in range(count)]
    return trial.call("forge_process_turn", text="We use tides.", records=records)


def docs_search(trial: Trial, limit: int) -> str:
    trial.write("docs/a.md", "# Tides\n")
    trial.forge.require(trial.root, "docs", "attach", "docs")
    return trial.call("search_concepts", query="tides", limit=limit)


def page_size(trial: Trial, size: int) -> str:
    with trial.write("in/a.md", text(min(size, 17 * MIB), PROSE + "\n\n")).open("ab") as file:
        file.truncate(size)
    return trial.import_page("b.md", "# B\n")


def page_frontmatter_depth(trial: Trial, depth: int) -> str:
    return trial.import_page("a.md", "---\nown: " + "[" * (depth - 1) + "]" * (depth - 1) + "\n---\n# A\n")


def html_depth(trial: Trial, depth: int) -> str:
    # `html`, `body` and the text are levels too.
    return trial.import_page("a.html", "<div>" * (depth - 3) + "Tide")


def html_attributes(trial: Trial, count: int) -> str:
    return trial.import_page("a.html", f"<p {' '.join(numbered(count))}>Tide")


@dataclass(frozen=True)
class Limit:
    name: str
    size: int
    far: int
    # Matches what Forge must say past it.
    complaint: str
    attempt: Callable[[Trial, int], str]
    memory: int = 256 * MIB


def numbered(count: int) -> list[str]:
    return [f"a{number}" for number in range(count)]


LIMITS = [
    Limit("text in a call", 256 * KIB, 12 * MIB, "262,?144", lambda trial, n: trial.note(text=text(n))),
    Limit(
        "chosen id",
        200,
        12 * MIB,
        "200",
        lambda trial, n: trial.call("forge_update", action="add_phase", title="A", phaseId="a" * n),
    ),
    Limit("relatedFiles", 10, 90_000, "10", lambda trial, n: trial.note(relatedFiles=numbered(n))),
    Limit("keywords", 8, 90_000, "8", lambda trial, n: trial.note(keywords=numbered(n))),
    Limit(
        "other list",
        1000,
        40_000,
        "1,?000",
        lambda trial, n: trial.call(
            "forge_update", action="add_phase", title="A", steps=[{"title": title} for title in numbered(n)]
        ),
    ),
    Limit("records with a turn", 20, 20_000, "20", agent_records),
    Limit("results of a recall", 100, 10**18, "100", lambda trial, n: trial.call("forge_recall", query="a", limit=n)),
    Limit("results of a docs search", 50, 10**18, "50", docs_search),
    Limit("MCP message", 16 * MIB, FLOOD, "16 MiB", mcp_message),
    Limit("values in a message", 100_000, 8_000_000, "100,000", message_values),
    Limit("hook payload", 16 * MIB, FLOOD, "16 MiB|out of time", hook_payload),
    Limit(
        "stdin",
        MIB,
        FLOOD,
        "1 MiB",
        lambda trial, n: trial.command("turn", "-", stdin=b"a b " * (n // 4) + b"c" * (n % 4)),
    ),
    Limit("statement", 1000, 100_000, "1,?000", lambda trial, n: trial.command("add", text(n, "tide "))),
    Limit("reason", 16_000, 100_000, "16,?000", lambda trial, n: trial.command("add", "Use it", "--reason", text(n))),
    Limit("file", 64 * MIB, 100 << 30, "64 MiB", file_size, memory=1024 * MIB),
    Limit("nesting", 64, 5_000_000, "64 levels", nesting),
    Limit("record frontmatter", 256 * KIB, 30 * MIB, "256 KiB", record_frontmatter),
    Limit("page", 16 * MIB, 100 << 30, "16 MiB", page_size, memory=512 * MIB),
    Limit("page frontmatter depth", 100, 1_000_000, "frontmatter", page_frontmatter_depth),
    Limit("HTML depth", 200, 1_000_000, "200", html_depth),
    Limit("HTML attributes", 500, 1_000_000, "500", html_attributes),
]


def try_limit(limit: Limit, size: int, trial: Trial) -> None:
    said = limit.attempt(trial, size)
    if size <= limit.size:
        if said:
            raise Broken(f"it was not taken: {said[:300]}")
    elif not re.search(limit.complaint, said) or len(said) > 1000:
        raise Broken(f"the answer does not name the limit in a few words: {said[:300]!r}")
    elif len(trial.forge.require(trial.root, "log")["operations"]) > 1:
        raise Broken("it was refused, and yet something was written")


def try_budgets(trial: Trial) -> None:
    """What reaches a model stays within its budget, however much is stored or asked."""
    long = text(50_000, 'tide "größe" 数据\n')
    notes = [{"id": f"note_{n}", "kind": "fact", "text": long, "createdAt": "2031-05-01T09:00:00Z"} for n in range(30)]
    trial.write(".forge/memory.json", json.dumps({"notes": notes, "session": {"summary": long, "nextStep": long}}))
    parts = [{"id": f"part_{n}", "name": f"Part {n}", "role": long} for n in range(30)]
    trial.write(".forge/shape.json", json.dumps({"summary": long, "parts": parts}))
    trial.write("docs/a.md", f"# {long[:5000]}\n\n{long * 20}")
    trial.forge.require(trial.root, "docs", "attach", "docs")
    query = "tide " + " ".join(numbered(30_000))
    calls: list[tuple[str, Json, int]] = [
        ("forge_load", {}, 10_000),
        ("forge_shape", {}, 20_000),
        ("forge_recall", {"query": "tide", "limit": 100}, 10_000),
        ("forge_recall", {"query": query}, 10_000),
        ("forge_recall", {"id": "note_29"}, 10_000),
        ("forge_process_turn", {"text": text(256 * KIB)}, 6_000),
        ("search_concepts", {"query": query, "limit": 50}, 12_000),
        ("read_concept", {"id": "a"}, 12_000),
    ]
    for tool, arguments, budget in calls:
        result = trial.result(tool, **arguments)
        answer = result["content"][0]["text"]
        # The docs tools count characters.
        size = len(answer.encode() if tool.startswith("forge") else answer)
        if result.get("isError") or size > budget:
            raise Broken(f"{tool} gave {size} for a budget of {budget}: {answer[:200]}")
    for budget in (200, 9000, 9001, 10**18):
        if len(trial.forge.require(trial.root, "brief", "--budget", str(budget))["brief"].encode()) > min(budget, 9000):
            raise Broken(f"the brief exceeds {budget} bytes")


def try_transcript(trial: Trial) -> None:
    """A line larger than the cap on memory does not hide the prompt after it."""
    folder = Path(trial.forge.environment["HOME"], ".claude/projects", re.sub(r"[^a-zA-Z0-9]", "-", str(trial.root)))
    folder.mkdir(parents=True)
    with (folder / "a.jsonl").open("w") as file:
        for kind, words in [("assistant", "a" * FLOOD), ("user", "We're going with Valkey for the session store.")]:
            line = {"type": kind, "cwd": str(trial.root), "sessionId": "a", "message": {"role": kind, "content": "@"}}
            file.write(json.dumps(line).replace("@", words) + "\n")
    trial.forge.require(trial.root, "import", "transcripts")
    if "Valkey" not in json.dumps(trial.forge.require(trial.root, "review")):
        raise Broken("the prompt was not found")


def passes(binary: Path, name: str, memory: int, check: Callable[[Trial], None]) -> bool:
    started = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        forge = Forge(binary, Path(folder, "home"))
        forge.limits |= {resource.RLIMIT_DATA: memory, resource.RLIMIT_CPU: CPU_SECONDS}
        try:
            check(Trial(forge, Path(folder, "project")))
        except Broken as error:
            print(f"FAILED  {name}: {error}")
            return False
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{sum(ended[:2]) - sum(started[:2]):4.1f} s  {name}")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of the forge program")
    parser.add_argument("--only", default="", help="the limits whose name holds this")
    arguments = parser.parse_args()

    checks: list[tuple[str, int, Callable[[Trial], None]]] = [
        (f"{limit.name} at {size:,}", limit.memory, functools.partial(try_limit, limit, size))
        for limit in LIMITS
        for size in (limit.size, limit.size + 1, limit.far)
    ]
    checks += [("budgets", 256 * MIB, try_budgets), ("transcript", 256 * MIB, try_transcript)]
    results = [passes(arguments.binary.resolve(), *check) for check in checks if arguments.only in check[0]]
    print(f"{sum(results)} of {len(results)} passed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
