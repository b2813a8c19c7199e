"""Running Forge as a command, a hook or a server, and killing it at a chosen moment."""

import contextlib
import fcntl
import json
import os
import resource
import select
import signal
import subprocess
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from model import Broken

Json = dict[str, Any]
Process = subprocess.Popen[bytes]

# Far beyond Forge's own 20 s wait for the lock, so that a busy machine is not taken for a hang.
PATIENCE = 120
INITIALIZE = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "faults", "version": "1"}}


def message(**fields: object) -> bytes:
    """One line of JSON-RPC."""
    return json.dumps({"jsonrpc": "2.0"} | fields).encode() + b"\n"


@dataclass(frozen=True)
class Reply:
    """Neither a value nor a refusal means that the process was killed first."""

    value: Json | None = None
    refusal: str | None = None


@dataclass(frozen=True)
class Trap:
    """Kills a process at the next `event` in `folder`, or without one after `delay` seconds."""

    folder: Path | None = None
    event: int = 0
    delay: float = 0

    @contextlib.contextmanager
    def set_for(self, process: Process) -> Iterator[None]:
        if self.folder is None or not self.folder.is_dir():
            timer = threading.Timer(self.delay, process.kill)
            timer.start()
            try:
                yield
            finally:
                timer.cancel()
                timer.join()
            return
        # The kernel sends the signal from within the system call, so the kill lands between two steps of a write.
        watch = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.fcntl(watch, fcntl.F_SETOWN, process.pid)
            fcntl.fcntl(watch, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(watch, fcntl.F_NOTIFY, self.event)
            yield
        finally:
            os.close(watch)


class Forge:
    """The binary, with a home of its own and nothing of the caller's environment but PATH."""

    def __init__(self, binary: Path, home: Path) -> None:
        self.binary = binary
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
        self.limits = {resource.RLIMIT_FSIZE: resource.RLIM_INFINITY}

    def start(self, root: Path, *arguments: str) -> Process:
        pipe = subprocess.PIPE
        # Python ignores SIGXFSZ. A child that does too gets an error past the file size limit, as on a full disk.
        return subprocess.Popen(
            [self.binary, *arguments],
            cwd=root,
            env=self.environment,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            restore_signals=False,
        )

    def limit(self, process: Process) -> None:
        with contextlib.suppress(ProcessLookupError):
            for kind, limit in self.limits.items():
                resource.prlimit(process.pid, kind, (limit, resource.RLIM_INFINITY))

    def run(self, root: Path, arguments: list[str], stdin: bytes = b"", trap: Trap | None = None) -> Reply:
        with self.start(root, *arguments, "--json") as process:
            self.limit(process)
            try:
                with trap.set_for(process) if trap else contextlib.nullcontext():
                    output, errors = process.communicate(stdin, PATIENCE)
            except subprocess.TimeoutExpired:
                process.kill()
                raise Broken(f"forge {arguments} hangs") from None
        if trap and process.returncode == -signal.SIGKILL:
            return Reply()
        with contextlib.suppress(ValueError, KeyError):
            if process.returncode == 0:
                return Reply(value=json.loads(output))
            if process.returncode == 1 and arguments != ["hook"]:
                return Reply(refusal="; ".join(json.loads(output)["error"].values()))
        raise Broken(f"forge {arguments} exited with {process.returncode}: {output[:500]!r} {errors[:500]!r}")

    def converse(self, root: Path, lines: list[bytes]) -> list[Json]:
        """Sends a new server all the lines at once, and returns its answers to them."""
        opening = [message(id=0, method="initialize", params=INITIALIZE), message(method="notifications/initialized")]
        with self.start(root, "serve") as process:
            self.limit(process)
            try:
                output, errors = process.communicate(b"".join(opening + lines), PATIENCE)
            except subprocess.TimeoutExpired:
                process.kill()
                raise Broken("the server hangs") from None
        if process.returncode != 0 or b"panicked" in errors:
            raise Broken(f"the server ended with {process.returncode}: {errors[:1000]!r}")
        return [answer for answer in map(json.loads, output.split(b"\n")[:-1]) if answer.get("id") != 0]

    def require(self, root: Path, *arguments: str) -> Json:
        reply = self.run(root, list(arguments))
        if reply.value is None:
            raise Broken(f"forge {' '.join(arguments)} failed: {reply.refusal}")
        return reply.value


class Server:
    """One `forge serve`, which is started again after a kill."""

    def __init__(self, forge: Forge, root: Path) -> None:
        self._forge, self._root = forge, root
        self._process: Process | None = None

    def call(self, tool: str, arguments: Json, trap: Trap | None = None) -> Reply:
        process = self._process = self._process or self._connect()
        self._forge.limit(process)
        with trap.set_for(process) if trap else contextlib.nullcontext():
            answer = self._ask(process, "tools/call", {"name": tool, "arguments": arguments})
        if trap:
            # Also just after an answer: what was acknowledged must not depend on the process living on.
            process.kill()
        if trap or answer is None:
            errors = self.stop()
            if not trap or process.returncode != -signal.SIGKILL:
                raise Broken(f"the server ended with {process.returncode} in {tool}: {errors!r}")
        if answer is None:
            return Reply()
        if "result" not in answer:
            raise Broken(f"{tool} was answered with {answer}")
        result = answer["result"]
        if result.get("isError"):
            return Reply(refusal=result["content"][0]["text"])
        return Reply(value=result.get("structuredContent", result))

    def stop(self) -> bytes:
        """Closes its input, after which it must end by itself. Returns what it wrote to stderr."""
        process, self._process = self._process, None
        if process is None:
            return b""
        try:
            return process.communicate(timeout=PATIENCE)[1]
        except subprocess.TimeoutExpired:
            process.kill()
            raise Broken("a server outlived its input") from None

    def _connect(self) -> Process:
        process = self._forge.start(self._root, "serve")
        self._ask(process, "initialize", INITIALIZE)
        self._send(process, message(method="notifications/initialized"))
        return process

    def _send(self, process: Process, line: bytes) -> None:
        assert process.stdin
        with contextlib.suppress(BrokenPipeError):
            os.write(process.stdin.fileno(), line)

    def _ask(self, process: Process, method: str, parameters: Json) -> Json | None:
        assert process.stdout
        self._send(process, message(id=1, method=method, params=parameters))
        if not select.select([process.stdout], [], [], PATIENCE)[0]:
            process.kill()
            raise Broken(f"the server does not answer {parameters}")
        line = process.stdout.readline()
        return dict(json.loads(line)) if line.endswith(b"\n") else None
