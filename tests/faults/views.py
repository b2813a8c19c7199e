"""Three views of a checkout, each as a state: its files, its journal, and what Forge says it holds."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

from model import Broken, State
from processes import Json

MARK = re.compile(r"zq[a-z]{9}q")
# The kind of record in each list of a JSON file, or folder of record files.
KINDS = {"notes": "note", "issues": "issue", "phases": "step", "decisions": "decision", "constraints": "constraint"}

TEAM_FILE = re.compile(r"\.forge/(?!local/)")

Found = tuple[str, str, str]


def new_mark(random: Random) -> str:
    """Consonants only, so that it is neither stemmed nor taken for a word."""
    return "zq" + "".join(random.choices("bcdfghjklmnprtvwx", k=9)) + "q"


def rule(mark: str) -> str:
    """A prompt that a hook records by itself."""
    return f"Invoices of {mark} must never be edited once they are sent."


def _marks(place: str, record: Json) -> Iterator[Found]:
    """The mark, value and id of a record, or of each step of a phase."""
    for item in record.get("steps", [record]) if place in KINDS else []:
        if mark := MARK.search(item.get("text") or item.get("title") or item.get("statement") or ""):
            yield mark[0], f"{KINDS[place]} {item.get('status') or item.get('state') or 'active'}", item["id"]


def _state(found: Iterable[Found]) -> State:
    state: State = {}
    for mark, value, _ in found:
        if mark in state:
            raise Broken(f"{mark} is there twice")
        state[mark] = value
    return state


def in_files(root: Path) -> tuple[State, dict[str, str]]:
    """The state and each mark's id, read without Forge."""
    found: list[Found] = []
    for file in (root / ".forge").glob("*.json"):
        try:
            document = json.loads(file.read_bytes())
        except ValueError as error:
            raise Broken(f"{file} is torn: {error}") from error
        found += [mark for place in KINDS for record in document.get(place, []) for mark in _marks(place, record)]
    for file in (root / ".forge/model").glob("*/*.md"):
        parts = file.read_text().split("---\n")
        if len(parts) < 3:
            raise Broken(f"{file} is torn")
        found += _marks(file.parent.name, dict(re.findall(r"^(\w+): (.*)$", parts[1], re.MULTILINE)))
    return _state(found), {mark: record_id for mark, _, record_id in found}


def in_log(log: Json) -> State:
    """The state that replaying `forge log --json` gives."""
    records: dict[tuple[str, str], Any] = {}
    for operation in reversed(log["operations"]):
        counts = operation["state"] != "dropped" and not operation["elsewhere"]
        for change in (change for change in operation["changes"] if counts and TEAM_FILE.match(change["file"])):
            records[change["list"] or Path(change["file"]).parent.name, change["id"]] = change["after"]
    whole = ((place, {"id": key} | record) for (place, key), record in records.items() if isinstance(record, dict))
    return _state(mark for place, record in whole for mark in _marks(place, record))


def in_model(model: Json, scope: str = "team") -> State:
    """The decisions and constraints of `forge model --json`."""
    records = ((place, record) for place in ("decisions", "constraints") for record in model[place])
    return _state(mark for place, record in records if record["scope"] == scope for mark in _marks(place, record))


def require_same(view: str, seen: State, files: State) -> None:
    if seen != files:
        raise Broken(f"{view} and the files differ in {sorted(seen.items() ^ files.items())}")
