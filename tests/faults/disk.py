"""A small disk for the campaign's projects, which can be filled, made read-only in part, and damaged."""

import contextlib
import ctypes
import os
import resource
from collections.abc import Iterator
from pathlib import Path
from random import Random

from processes import Forge

PAGE = 4096
CLONE_NEWNS = 0x20000
MS_RDONLY, MS_REMOUNT, MS_BIND, MS_REC, MS_PRIVATE = 1, 32, 1 << 12, 1 << 14, 1 << 18
MNT_DETACH = 2


def _system_call(name: str, *arguments: bytes | int | None) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), name)


class Disk:
    """An ordinary folder. A file size limit stands in for a full disk, and modes for a read-only one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextlib.contextmanager
    def full(self, forge: Forge, spare_pages: int) -> Iterator[None]:
        forge.limits[resource.RLIMIT_FSIZE] = spare_pages * PAGE
        try:
            yield
        finally:
            forge.limits[resource.RLIMIT_FSIZE] = resource.RLIM_INFINITY

    @contextlib.contextmanager
    def read_only(self, folder: Path) -> Iterator[None]:
        modes = {path: path.stat().st_mode for path in [folder, *folder.rglob("*")]}
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        try:
            yield
        finally:
            for path, mode in modes.items():
                with contextlib.suppress(FileNotFoundError):
                    path.chmod(mode)

    def close(self) -> None:
        pass


class MountedDisk(Disk):
    """A tmpfs that only this process and its children see, so that no mount can outlive the campaign."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        _system_call("unshare", CLONE_NEWNS)
        _system_call("mount", None, b"/", None, MS_REC | MS_PRIVATE, None)
        _system_call("mount", b"tmpfs", bytes(folder), b"tmpfs", 0, b"size=24m")

    @contextlib.contextmanager
    def full(self, forge: Forge, spare_pages: int) -> Iterator[None]:
        ballast = self.folder / "ballast"
        # A slow hook's helper may still be writing, so the free space cannot be measured first.
        with ballast.open("wb", buffering=0) as file:
            with contextlib.suppress(OSError):
                while True:
                    file.write(bytes(256 * PAGE))
            file.truncate(file.tell() - spare_pages * PAGE)
        try:
            yield
        finally:
            ballast.unlink()

    @contextlib.contextmanager
    def read_only(self, folder: Path) -> Iterator[None]:
        _system_call("mount", bytes(folder), bytes(folder), None, MS_BIND, None)
        try:
            _system_call("mount", None, bytes(folder), None, MS_BIND | MS_REMOUNT | MS_RDONLY, None)
            yield
        finally:
            _system_call("umount2", bytes(folder), MNT_DETACH)

    def close(self) -> None:
        _system_call("umount2", bytes(self.folder), MNT_DETACH)


def database_files(database: Path) -> list[Path]:
    return sorted(database.parent.glob(f"{database.name}*"))


def damage(database: Path, random: Random) -> str:
    """Harms a SQLite database or one of its side files, and says how."""
    files = [file for file in database_files(database) if file.stat().st_size]
    if not files:
        return "nothing to harm"
    file = database if database in files and random.random() < 0.7 else random.choice(files)
    data = bytearray(file.read_bytes())
    page = random.randrange(len(data)) // PAGE * PAGE
    how = random.choice(["deleted", "cut short", "all noise", "a page of noise", "a page of zeros", "flipped bits"])
    if how == "deleted":
        file.unlink()
        return f"{file.name}: {how}"
    if how == "cut short":
        del data[random.randrange(len(data)) :]
    elif how == "all noise":
        data[:] = random.randbytes(len(data))
    elif how == "flipped bits":
        for _ in range(random.choice([3, 30, 300])):
            data[random.randrange(len(data))] ^= 1 << random.randrange(8)
    else:
        data[page : page + PAGE] = random.randbytes(PAGE) if how == "a page of noise" else bytes(PAGE)
    file.write_bytes(data)
    return f"{file.name}: {how}"
