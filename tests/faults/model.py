"""What a checkout must hold, given what Forge acknowledged. It knows nothing of how Forge stores it."""

import threading
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random

# Each record's text holds one made-up word, its mark. A state gives each mark's kind and status, as in "issue open".
State = dict[str, str]
# The marks that one write sets; `None` removes the record.
Effects = Mapping[str, str | None]


class Broken(Exception):
    """Forge broke a promise."""


def merged(base: State, ours: State, theirs: State) -> State:
    """A three-way merge. A record has only two statuses, so the one clash is an edit against a delete."""
    state = {}
    for mark in ours | theirs:
        old, our, their = base.get(mark), ours.get(mark), theirs.get(mark)
        value = their if our == old else our if their == old else our or their
        if value:
            state[mark] = value
    return state


@dataclass
class Prompts:
    """The marks of the rules that were typed to hooks. They are private, so Git has no part in them."""

    taken: set[str] = field(default_factory=set)
    # The hook was killed, or had no disk to write to.
    doubted: set[str] = field(default_factory=set)

    def check(self, found: State) -> None:
        if lost := self.taken - found.keys():
            raise Broken(f"hooks took the prompts {sorted(lost)}, and they are lost")
        if strays := found.keys() - self.taken - self.doubted:
            raise Broken(f"nobody typed {sorted(strays)}")


@dataclass
class Model:
    state: State = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)
    # Writes that got no answer. Each may have happened, or may yet be finished by the next process.
    doubts: list[Effects] = field(default_factory=list)
    # Git or damage came between such a write and its recovery, so a part of it may stand alone.
    is_disturbed: bool = False
    _claimed: set[str] = field(default_factory=set)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def claim(self, random: Random, *values: str) -> str | None:
        """A record that nobody else is using, so that the order of parallel calls cannot matter."""
        with self._lock:
            taken = self._claimed.union(*self.doubts)
            free = [mark for mark in self.ids if self.state.get(mark) in values and mark not in taken]
            if not free:
                return None
            mark = random.choice(free)
            self._claimed.add(mark)
            return mark

    def acknowledge(self, effects: Effects) -> None:
        with self._lock:
            for mark, value in effects.items():
                if value is None:
                    del self.state[mark]
                else:
                    self.state[mark] = value

    def doubt(self, effects: Effects) -> None:
        with self._lock:
            self.doubts.append(effects)

    def check(self, found: State) -> None:
        """Fails unless every difference from the acknowledged state is the work of an unanswered write."""
        for mark in self.state | found:
            expected, actual = self.state.get(mark), found.get(mark)
            if actual != expected and not any(mark in doubt and doubt[mark] == actual for doubt in self.doubts):
                raise Broken(f"{mark} should be {expected or 'absent'}, and is {actual or 'absent'}")
        self.state = found
        self._claimed.clear()

    def settle(self) -> Counter[str]:
        """Ends the doubts, once a process has had the chance to finish them. Each must be whole or absent."""
        fates: Counter[str] = Counter()
        for doubt in self.doubts:
            landed = {self.state.get(mark) == value for mark, value in doubt.items()}
            if len(landed) > 1 and not self.is_disturbed:
                raise Broken(f"only a part of one write is there: {doubt}")
            fates["unanswered writes that took effect" if True in landed else "unanswered writes that did not"] += 1
        self.doubts, self.is_disturbed = [], False
        return fates
