"""Makes Forge's packages from one build. The wheel comes from maturin, and the others from the wheel.

python packaging/pack.py archive WHEEL OUT       on the system that the wheel is for
python packaging/pack.py npm ARCHIVE... OUT      anywhere
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
NOTICES = "THIRD-PARTY-NOTICES"
COMPLETIONS = {"bash": "forge.bash", "zsh": "_forge", "fish": "forge.fish", "powershell": "_forge.ps1"}
# What Node calls each Rust target.
SYSTEMS = {
    "x86_64-unknown-linux-gnu": "linux-x64",
    "aarch64-unknown-linux-gnu": "linux-arm64",
    "x86_64-apple-darwin": "darwin-x64",
    "aarch64-apple-darwin": "darwin-arm64",
    "x86_64-pc-windows-msvc": "win32-x64",
}


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def notices(target: str) -> str:
    """The licence files of every crate in the program, with each text once."""
    tree = output("cargo", "tree", "--locked", "--edges=normal", "--prefix=none", f"--target={target}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}"))
    users: dict[str, list[str]] = {}
    for crate in metadata["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            folder = Path(crate["manifest_path"]).parent
            files = [path for path in folder.iterdir() if re.match("licen[cs]e|copying|notice", path.name, re.I)]
            texts = [path.read_text("utf-8", "replace").strip() for path in sorted(files) if path.is_file()]
            for text in texts or [f"Licence: {crate['license']}. Source: {crate['repository']}"]:
                users.setdefault(text, []).append(f"{crate['name']} {crate['version']}")
    return "".join(f"{'=' * 80}\n{', '.join(crates)}\n\n{text}\n\n" for text, crates in users.items())


def archive(wheel: Path, out: Path, work: Path) -> Path:
    target = output("rustc", "--print=host-tuple").strip()
    suffix = ".exe" if "windows" in target else ""
    top = work / f"forge-{VERSION}-{target}"
    program = top / f"bin/forge{suffix}"
    program.parent.mkdir(parents=True)
    with zipfile.ZipFile(wheel) as contents:
        program.write_bytes(contents.read(f"forge_mcp-{VERSION}.data/scripts/{program.name}"))
    program.chmod(0o755)
    os.link(program, program.with_stem("forge-mcp"))

    output(program, "man", top / "share/man/man1")
    (top / "share/completions").mkdir()
    for shell, name in COMPLETIONS.items():
        (top / "share/completions" / name).write_text(output(program, "completions", shell), "utf-8", newline="\n")
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, top)
    shutil.copytree(ROOT / "docs", top / "docs")
    (top / NOTICES).write_text(notices(target), "utf-8")
    return Path(shutil.make_archive(str(out / top.name), "zip" if suffix else "gztar", work, top.name))


def npm(archives: list[Path], out: Path, work: Path) -> Path:
    package = work / "package"
    shutil.copytree(ROOT / "packaging/npm", package)
    for path in archives:
        shutil.unpack_archive(path, work)
    for top in work.glob(f"forge-{VERSION}-*"):
        native = package / "native" / SYSTEMS[top.name.removeprefix(f"forge-{VERSION}-")]
        native.mkdir(parents=True)
        for path in [*(program for program in (top / "bin").iterdir() if program.stem == "forge"), top / NOTICES]:
            shutil.copy(path, native)
    manifest = json.loads((package / "package.json").read_text())
    (package / "package.json").write_text(json.dumps({**manifest, "version": VERSION}, indent=2) + "\n")
    (package / "bin").mkdir()
    for name, launcher in manifest["bin"].items():
        (package / launcher).write_text(f'#!/usr/bin/env node\nrequire("../launch.cjs").launch("{name}");\n')
        (package / launcher).chmod(0o755)
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, package)
    made = out / f"{manifest['name']}-{VERSION}.tgz"
    with tarfile.open(made, "w:gz") as contents:
        contents.add(package, package.name)
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["archive", "npm"])
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("out", type=Path)
    given = parser.parse_args()
    if given.kind == "archive" and len(given.inputs) > 1:
        parser.error("an archive is made from one wheel")
    out = given.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        print(archive(given.inputs[0], out, work) if given.kind == "archive" else npm(given.inputs, out, work))


if __name__ == "__main__":
    main()
