"""Deliberate losses, which show that the campaign's checks can fail."""

import json
from collections.abc import Callable

from model import Broken
from processes import Json
from project import Project
from views import new_mark


def _edit_notes(project: Project, edit: Callable[[list[Json]], object]) -> None:
    file = project.main.root / ".forge/memory.json"
    memory = json.loads(file.read_bytes())
    edit(memory["notes"])
    file.write_text(json.dumps(memory))


def lose_a_write(project: Project) -> None:
    _edit_notes(project, lambda notes: notes.pop())


def repeat_a_write(project: Project) -> None:
    _edit_notes(project, lambda notes: notes.append(notes[-1]))


def change_a_status(project: Project) -> None:
    _edit_notes(project, lambda notes: notes[-1].update(status="retired"))


def keep_a_refused_write(project: Project) -> None:
    _edit_notes(project, lambda notes: notes.append({"id": "note_1", "text": new_mark(project.random)}))


def tear_a_file(project: Project) -> None:
    file = project.main.root / ".forge/memory.json"
    file.write_bytes(file.read_bytes()[:-20])


def keep_half_a_write(project: Project) -> None:
    project.main.model.doubt({**project.main.model.state, new_mark(project.random): "step done"})


def lose_a_prompt(project: Project) -> None:
    project.prompts.taken.add(new_mark(project.random))


SABOTAGES = [
    lose_a_prompt,
    lose_a_write,
    repeat_a_write,
    change_a_status,
    keep_a_refused_write,
    tear_a_file,
    keep_half_a_write,
]


def catch(sabotage: Callable[[Project], None], project: Project) -> None:
    """Fails unless the project passes the checks before the sabotage, and fails them after it."""
    mark = new_mark(project.random)
    project.forge.require(project.main.root, "add", mark, "--kind", "note")
    project.main.model.acknowledge({mark: "note active"})
    project.settle(project.main)
    sabotage(project)
    try:
        project.settle(project.main)
    except Broken:
        project.counts["deliberate faults caught"] += 1
    else:
        raise Broken(f"the checks did not notice {sabotage.__name__}")
