"""One user of a checkout: an agent with its server, its hooks, and a terminal."""

import fcntl
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from model import Broken, Effects, Model, Prompts
from processes import Forge, Json, Reply, Server, Trap
from views import new_mark, rule

PHASE = "work"
BUSY = "another process holds the lock"
UNFINISHED = "the write stopped part-way"


@dataclass(frozen=True)
class Conditions:
    kill_rate: float
    # The folder that holds the journal.
    private: Path
    # The disk is full or read-only, so a write may be refused. A read never may.
    may_refuse: bool = False
    # SQLite has no checksums, so a search may miss what a damaged cache has lost.
    may_miss: bool = False
    can_undo: bool = True


class Actor:
    def __init__(self, forge: Forge, root: Path, model: Model, prompts: Prompts, random: Random) -> None:
        self.forge, self.root, self.model, self.prompts, self.random = forge, root, model, prompts, random
        self.server = Server(forge, root)
        self.counts: Counter[str] = Counter()
        self._conditions = Conditions(0, root)

    def work(self, operations: int, conditions: Conditions) -> None:
        self._conditions = conditions
        # Each returns False if there is no record for it to work on.
        choices: dict[Callable[[], bool], int] = {
            self._add_note: 12,
            self._add_issue: 8,
            self._add_step: 10,
            self._finish_step: 14,
            self._resolve_issue: 8,
            self._retire_note: 5,
            self._remove_note: 10,
            self._note_by_command: 2,
            self._decide: 3,
            self._retire: 2,
            self._edit_by_hand: 4,
            self._prompt: 3,
            self._start_session: 1,
            self._load: 6,
            self._recall: 8,
        }
        done = 0
        while done < operations:
            done += self.random.choices(list(choices), list(choices.values()))[0]()
        self.counts["operations"] += done

    def _add_note(self) -> bool:
        mark = new_mark(self.random)
        return self._update({mark: "note active"}, action="add_note", note=self._note(mark))

    def _add_issue(self) -> bool:
        mark = new_mark(self.random)
        return self._update({mark: "issue open"}, action="upsert_issue", title=f"Export {mark} times out")

    def _add_step(self) -> bool:
        mark = new_mark(self.random)
        return self._update({mark: "step todo"}, action="add_step", phaseId=PHASE, title=f"Build {mark}")

    def _finish_step(self) -> bool:
        """One write to two files."""
        if not (step := self.model.claim(self.random, "step todo")):
            return False
        mark = new_mark(self.random)
        parts = {"note": self._note(mark), "completedSteps": [{"phaseId": PHASE, "stepId": self.model.ids[step]}]}
        return self._judge("servers", {step: "step done", mark: "note active"}, self._call("forge_checkpoint", parts))

    def _resolve_issue(self) -> bool:
        return self._edit("issue open", "issue resolved", action="set_issue_status", status="resolved")

    def _retire_note(self) -> bool:
        return self._edit("note active", "note retired", action="set_note_status", status="retired")

    def _remove_note(self) -> bool:
        return self._edit("note active", None, action="remove_record")

    def _note_by_command(self) -> bool:
        mark = new_mark(self.random)
        return self._judge("commands", {mark: "note active"}, self._run(["add", f"Seen {mark}", "--kind", "note"]))

    def _decide(self) -> bool:
        mark = new_mark(self.random)
        reply = self._run(["add", f"Keep {mark}", "--kind", "decision"])
        self._judge("commands", {mark: "decision active"}, reply)
        operation = (reply.value or {}).get("operation")
        if operation and self._conditions.can_undo and self.random.random() < 0.2:
            # The one kind of write that deletes a file.
            self._judge("commands", {mark: None}, self._run(["undo", str(operation)]))
            self.counts["operations"] += 1
        return True

    def _retire(self) -> bool:
        if not (mark := self.model.claim(self.random, "decision active")):
            return False
        return self._judge("commands", {mark: "decision retired"}, self._run(["retire", self.model.ids[mark]]))

    def _edit_by_hand(self) -> bool:
        """Adds a word to a record's title. It must then be found as soon as the manual says."""
        conditions = self._conditions
        if (
            conditions.may_refuse
            or conditions.may_miss
            or not (mark := self.model.claim(self.random, "decision active"))
        ):
            return False
        # The same on every branch, so that no merge meets two wordings.
        word, record = f"h4{mark[2:-1]}", self.model.ids[mark]
        [file] = (self.root / ".forge/model/decisions").glob(f"*{record}.md")
        text = file.read_text()
        edited = text if word in text else text.replace(f"title: Keep {mark}", f"title: Keep {mark} {word}")
        is_in_place = self.random.random() < 0.5
        if is_in_place:
            with file.open("r+") as opened:
                opened.write(edited)
        else:
            (new := file.with_name(f".{mark}")).write_text(edited)
            new.replace(file)
        self.counts["edits by hand"] += 1
        if self.random.random() < 0.5:
            reply = self._call("forge_recall", {"query": word})
        elif is_in_place and self._hook("Stop").value is None:
            return True
        else:
            reply = self._hook("UserPromptSubmit", prompt=f"look at {word}", session_id=new_mark(self.random))
            # A hook that finds the lock taken for too long, or the journal damaged, says nothing at all.
            if reply.value == {}:
                self.counts["prompts with no answer after an edit"] += 1
                return True
            self.counts["edits seen by a prompt"] += reply.value is not None
        if reply.value is not None and word not in json.dumps(reply.value):
            raise Broken(f"an edit by hand of {file} was not seen: {reply.value}")
        return self._read(reply)

    def _prompt(self) -> bool:
        mark = new_mark(self.random)
        reply = self._hook("UserPromptSubmit", prompt=rule(mark))
        # A hook cannot refuse, so any answer counts, unless there may have been nowhere to write.
        is_told = "Recorded a constraint" in (reply.value or {}).get("systemMessage", "")
        is_taken = reply.value is not None and (is_told or not self._conditions.may_refuse)
        (self.prompts.taken if is_taken else self.prompts.doubted).add(mark)
        self.counts["writes acknowledged by hooks"] += is_taken
        return True

    def _start_session(self) -> bool:
        return self._read(self._hook("SessionStart", source="startup"))

    def _load(self) -> bool:
        return self._read(self._call("forge_load", {}))

    def _recall(self) -> bool:
        if not (mark := self.model.claim(self.random, "note active", "issue open", "decision active")):
            return False
        reply = self._call("forge_recall", {"query": mark})
        if reply.value is not None and self.model.ids[mark] not in [hit["id"] for hit in reply.value["results"]]:
            if not self._conditions.may_miss:
                raise Broken(f"a search does not find {mark}: {reply.value}")
            self.counts["searches that a damaged cache misled"] += 1
        return self._read(reply)

    def _note(self, mark: str) -> Json:
        return {"kind": "fact", "text": f"Seen {mark}" + " größer" * self.random.choice([0, 0, 0, 10, 200])}

    def _edit(self, old: str, new: str | None, **arguments: object) -> bool:
        mark = self.model.claim(self.random, old)
        return mark is not None and self._update({mark: new}, id=self.model.ids[mark], **arguments)

    def _update(self, effects: Effects, **arguments: object) -> bool:
        return self._judge("servers", effects, self._call("forge_update", arguments))

    def _call(self, tool: str, arguments: Json) -> Reply:
        return self._count_kill(self.server.call(tool, arguments, self._trap()))

    def _run(self, arguments: list[str], stdin: bytes = b"") -> Reply:
        return self._count_kill(self.forge.run(self.root, arguments, stdin, self._trap()))

    def _hook(self, event: str, **fields: str) -> Reply:
        session = {"session_id": f"session-{self.random.randrange(3)}", "cwd": str(self.root)}
        return self._run(["hook"], json.dumps({"hook_event_name": event, **session, **fields}).encode())

    def _count_kill(self, reply: Reply) -> Reply:
        self.counts["kills"] += reply == Reply()
        return reply

    def _trap(self) -> Trap | None:
        if self.random.random() >= self._conditions.kill_rate:
            return None
        files, private = self.root / ".forge", self._conditions.private
        return self.random.choice(
            [
                Trap(delay=self.random.uniform(0, 0.004)),
                Trap(files / "local", fcntl.DN_CREATE),  # A temporary file is still empty.
                Trap(files / "local", fcntl.DN_MODIFY),  # It is written.
                Trap(private, fcntl.DN_MODIFY),  # The journal or the cache is being written.
                Trap(files / "local", fcntl.DN_DELETE),  # The first file is replaced, and any others are not.
                Trap(files, fcntl.DN_CREATE),
            ]
        )

    def _judge(self, channel: str, effects: Effects, reply: Reply) -> bool:
        if reply.value is not None:
            self.model.acknowledge(effects)
            self.counts[f"writes acknowledged by {channel}"] += 1
        elif reply.refusal is None:
            self.model.doubt(effects)
        elif not self._conditions.may_refuse and BUSY not in reply.refusal:
            raise Broken(f"the write {effects} was refused: {reply.refusal}")
        elif UNFINISHED in reply.refusal:
            self.model.doubt(effects)
        else:
            self.counts["writes refused"] += 1
        return True

    def _read(self, reply: Reply) -> bool:
        if reply.refusal is not None:
            raise Broken(f"a read was refused: {reply.refusal}")
        self.counts["reads"] += reply.value is not None
        return True
