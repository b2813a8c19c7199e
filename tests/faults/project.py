"""The life of one project: bursts of parallel work under some fault, with Git at work between them."""

import re
import subprocess
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import views
from actor import PHASE, Actor, Conditions
from disk import Disk, damage, database_files
from model import Broken, Model, Prompts, State, merged
from processes import Forge

ACTORS = 3
KILL_RATE = 0.05
# As on a machine without Forge, but always leaving the conflict for `forge merge`.
NO_DRIVER = "merge.forge.driver=git merge-file -L ours -L base -L theirs %A %O %B; exit 1"


class Checkout:
    def __init__(self, forge: Forge, root: Path, branch: str, prompts: Prompts, random: Random) -> None:
        self.forge, self.root, self.branch, self.model = forge, root, branch, Model()
        self.actors = [Actor(forge, root, self.model, prompts, Random(random.random())) for _ in range(ACTORS)]

    def git(self, *arguments: str, may_fail: bool = False) -> str:
        settings = ["-c", "user.name=Faults", "-c", "user.email=faults@example.org", "-c", "maintenance.auto=false"]
        command = ["git", *settings, *arguments]
        done = subprocess.run(command, cwd=self.root, env=self.forge.environment, capture_output=True, text=True)
        if done.returncode and not may_fail:
            raise Broken(f"git {' '.join(arguments)} failed: {done.stdout}{done.stderr}")
        return done.stdout.strip()

    def close(self) -> Counter[str]:
        for actor in self.actors:
            actor.server.stop()
        return sum((actor.counts for actor in self.actors), Counter[str]())

    def check_files(self) -> None:
        found, self.model.ids = views.in_files(self.root)
        self.model.check(found)

    def expect(self, state: State) -> None:
        """Git has changed the files, and Forge must follow them."""
        self.model.state, self.model.is_disturbed = dict(state), True
        self.check_files()


class Project:
    """It starts without Git, and later has two worktrees that share one journal."""

    def __init__(self, forge: Forge, disk: Disk, folder: Path, random: Random) -> None:
        self.forge, self.disk, self.folder, self.random = forge, disk, folder, random
        self.prompts = Prompts()
        self.main = Checkout(forge, folder / "main", "main", self.prompts, random)
        self.checkouts = [self.main]
        self.commits: dict[str, State] = {}
        self.counts: Counter[str] = Counter()
        self.story: list[str] = []
        self.main.root.mkdir(parents=True)
        forge.require(self.main.root, "init")
        self.main.actors[0].server.call("forge_update", {"action": "add_phase", "title": PHASE})

    def live(self, rounds: int) -> None:
        faults: list[Callable[[], None]]
        faults = [self.work, self.full_disk, self.read_only, self.damaged_journal, self.damaged_cache]
        self._play(self.random.choice(faults))
        self._play(self.add_git)
        # Dealt from a deck, so that even a short run meets each.
        deck: list[Callable[[], None]]
        deck = [*faults, self.work, self.work, self.stash, self.old_checkout, self.merge, self.merge]
        deck += [self.new_worktree, self.new_branch, self.git_clean]
        for _ in range(0, rounds, len(deck)):
            for event in self.random.sample(deck, len(deck)):
                self._play(event)
        self.story.append("the last check")
        for checkout in self.checkouts:
            self.settle(checkout)
            log = self.forge.require(checkout.root, "log", "--limit", "100000")
            views.require_same("the journal", views.in_log(log), checkout.model.state)

    def close(self) -> Counter[str]:
        return sum((checkout.close() for checkout in self.checkouts), self.counts)

    def _play(self, event: Callable[[], None]) -> None:
        self.story.append(event.__name__)
        self.counts[f"rounds of {event.__name__.replace('_', ' ')}"] += 1
        event()
        # Often a killed write stays pending, for the next round to meet.
        if self.random.random() < 0.4:
            self.settle(self.random.choice(self.checkouts))

    @property
    def private(self) -> Path:
        return self.main.root / (".git/forge" if self.commits else ".forge/local")

    def settle(self, checkout: Checkout) -> None:
        """A read finishes what a kill left, changes nothing else, and agrees with the files."""
        model = self.forge.require(checkout.root, "model")
        self.prompts.check(views.in_model(model, "me"))
        checkout.check_files()
        self.counts += checkout.model.settle()
        records = {mark: value for mark, value in checkout.model.state.items() if value.startswith(("dec", "con"))}
        views.require_same("forge model", views.in_model(model), records)

    def work(self, may_refuse: bool = False, may_miss: bool = False, can_undo: bool = True) -> None:
        conditions = Conditions(KILL_RATE, self.private, may_refuse, may_miss, can_undo)
        everyone = [actor for checkout in self.checkouts for actor in checkout.actors]
        actors = self.random.sample(everyone, self.random.randint(1, len(everyone)))
        with ThreadPoolExecutor(len(actors)) as pool:
            for job in [pool.submit(actor.work, self.random.randint(5, 50), conditions) for actor in actors]:
                job.result()
        for checkout in self.checkouts:
            checkout.check_files()

    def full_disk(self) -> None:
        with self.disk.full(self.forge, self.random.choice([0, 1, 2, 4, 8, 16, 32, 64])):
            self.work(may_refuse=True)

    def read_only(self) -> None:
        folders = [self.folder, self.main.root / ".forge"] + [self.main.root / ".git"] * 2 * bool(self.commits)
        folder = self.random.choice(folders)
        self.story.append(folder.name)
        with self.disk.read_only(folder):
            self.work(may_refuse=folder.name != ".git")

    def damaged_journal(self) -> None:
        self.story.append(damage(self.private / "journal.db", self.random))
        self.work(can_undo=False)
        # What Forge's warning says to do.
        for file in database_files(self.private / "journal.db"):
            file.unlink()
        for checkout in self.checkouts:
            checkout.model.is_disturbed = True

    def damaged_cache(self) -> None:
        self.story.append(damage(self.private / "cache.db", self.random))
        self.work(may_miss=True)
        self.settle(self.random.choice(self.checkouts))
        for file in database_files(self.private / "cache.db"):
            file.unlink()

    def add_git(self) -> None:
        self.main.git("init", "--quiet", "--template=", "--initial-branch", self.main.branch)
        self.forge.require(self.main.root, "init")
        self.main.check_files()
        self._add_worktree("side", self._commit(self.main))

    def _add_worktree(self, branch: str, head: str) -> None:
        side = Checkout(self.forge, self.folder / "side", branch, self.prompts, self.random)
        self.main.git("worktree", "add", "-B", branch, str(side.root), head)
        side.expect(self.commits[head])
        self.checkouts.append(side)

    def new_worktree(self) -> None:
        """The second worktree is removed, and another takes its name."""
        old = self.checkouts.pop()
        head = self._commit(old)
        self.counts += old.close()
        self.main.git("worktree", "remove", str(old.root))
        if self.random.random() < 0.5:
            self.work()
        self._add_worktree(old.branch, head)

    def new_branch(self) -> None:
        checkout = self.random.choice(self.checkouts)
        self._commit(checkout)
        checkout.branch, start = f"branch-{len(self.commits)}", self.random.choice(list(self.commits))
        checkout.git("switch", "--create", checkout.branch, start)
        checkout.expect(self.commits[start])

    def git_clean(self) -> None:
        """It also takes `.forge/local/`, with the lock and any temporary files."""
        checkout = self.random.choice(self.checkouts)
        # What waits there while `.git` is read-only has no safer place.
        self.settle(checkout)
        head = self._commit(checkout)
        checkout.git("clean", "--force", "-dx")
        checkout.expect(self.commits[head])

    def stash(self) -> None:
        """Uncommitted work vanishes, and comes back by Git or by the command that the brief offers."""
        checkout = self.random.choice(self.checkouts)
        self.settle(checkout)
        before, head = checkout.model.state, self.commits[checkout.git("rev-parse", "HEAD")]
        if before.items() <= head.items():
            return
        checkout.git("stash", "--include-untracked")
        checkout.expect(head)
        brief = self.forge.require(checkout.root, "brief")["brief"]
        if not (offer := re.search(r"forge restore (\d+)", brief)):
            raise Broken(f"the brief does not say that records vanished: {brief}")
        if self.random.random() < 0.5:
            checkout.git("stash", "pop")
            checkout.expect(before)
        else:
            self.forge.require(checkout.root, "restore", offer[1])
            checkout.expect(head | before)

    def old_checkout(self) -> None:
        """Work goes on at an old commit, is thrown away, and must not leak back."""
        checkout = self.random.choice(self.checkouts)
        head = self._commit(checkout)
        old = self.random.choice(list(self.commits))
        checkout.git("checkout", "--detach", old)
        checkout.expect(self.commits[old])
        self.work()
        checkout.git("checkout", "--force", checkout.branch)
        checkout.git("clean", "--force", "-d")
        checkout.expect(self.commits[head])

    def merge(self) -> None:
        ours, theirs = self.random.sample(self.checkouts, 2)
        heads = [self._commit(ours), self._commit(theirs)]
        base = ours.git("merge-base", *heads)
        settings = ["-c", NO_DRIVER] if self.random.random() < 0.3 else []
        ours.git(*settings, "merge", "--no-commit", "--no-ff", theirs.branch, may_fail=True)
        if ours.git("ls-files", "--unmerged"):
            self.counts["conflicts left to forge merge"] += 1
            self.forge.require(ours.root, "merge")
            if unmerged := ours.git("ls-files", "--unmerged"):
                raise Broken(f"forge merge left {unmerged}")
        ours.expect(merged(*(self.commits[commit] for commit in [base, *heads])))
        self._commit(ours)

    def _commit(self, checkout: Checkout) -> str:
        # A process in the other worktree may have finished a write that was killed here.
        checkout.check_files()
        checkout.git("add", "--all")
        # The message keeps two commits of one second apart.
        checkout.git("commit", "--quiet", "--allow-empty", "--message", f"Commit {len(self.commits)}")
        head = checkout.git("rev-parse", "HEAD")
        self.commits[head] = dict(checkout.model.state)
        return head
