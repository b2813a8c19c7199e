#!/usr/bin/env python3
"""Crawls the output of real documentation generators on loopback, and checks the Markdown.

    check.py FORGE SHARED

Builds the three small sites beside this file and compares each `firing` page with its `expected.md`. Then unpacks the
Debian packages that SHARED/data/sites.json lists, and runs the acceptance check `docs.sites` on them. Needs apt-get,
npm and either mdbook or micromamba. Tools and built sites are kept in target/ci/sites.
"""

import argparse
import difflib
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE.parents[1] / "target/ci/sites"
EXPECTED = "expected.md"


def run(*command: str | Path, cwd: Path = WORK) -> None:
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def build_material(source: Path, site: Path) -> None:
    venv = WORK / "venv"
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "install", "--quiet", "mkdocs==1.6.1", "mkdocs-material==9.8.3")
    run(venv / "bin/mkdocs", "build", "--quiet", "--site-dir", site, cwd=source)


def build_docusaurus(source: Path, site: Path) -> None:
    project = shutil.copytree(source, WORK / "docusaurus", dirs_exist_ok=True)
    run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", cwd=project)
    options = ["--no-minify", "--config", "docusaurus.config.json", "--out-dir", str(site)]
    run(project / "node_modules/.bin/docusaurus", "build", *options, cwd=project)


def build_mdbook(source: Path, site: Path) -> None:
    if shutil.which("micromamba"):
        run("micromamba", "create", "--yes", "--quiet", "--prefix", WORK / "mdbook", "-c", "conda-forge", "mdbook=0.5.2")
    run(shutil.which("mdbook", path=WORK / "mdbook/bin") or "mdbook", "build", source, "--dest-dir", site)


GENERATORS: dict[str, Callable[[Path, Path], None]] = {
    "material": build_material,
    "docusaurus": build_docusaurus,
    "mdbook": build_mdbook,
}


def built(name: str) -> Path:
    """The site's folder. It is built again only when its source changes."""
    files = sorted(path for path in (HERE / name).rglob("*") if path.is_file() and path.name != EXPECTED)
    digest = hashlib.sha256(b"\0".join(path.read_bytes() for path in files)).hexdigest()[:12]
    site, partial = WORK / f"{name}-{digest}", WORK / f"{name}-partial"
    if not site.exists():
        GENERATORS[name](HERE / name, partial)
        partial.rename(site)
    return site


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def crawl(forge: Path, site: Path) -> dict[str, str]:
    """The body of each concept, by its path in the bundle."""
    handler = functools.partial(Quiet, directory=str(site))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        out, start = Path(home, "out"), f"http://127.0.0.1:{server.server_port}/"
        command = [str(forge), "docs", "crawl", start, "--out", str(out), "--allow-private-network"]
        try:
            subprocess.run(command, cwd=home, env={"HOME": home}, check=True, stdout=subprocess.DEVNULL)
        finally:
            server.shutdown()
        concepts = (path for path in out.rglob("*.md") if path.name != "index.md")
        return {path.relative_to(out).as_posix(): path.read_text().split("\n---\n", 1)[1] for path in concepts}


def faults(name: str, pages: dict[str, str], update: bool) -> list[str]:
    path = next((path for path in pages if path.startswith("firing")), None)
    if path is None:
        return [f"the crawl found only {sorted(pages)}"]
    expected = HERE / name / EXPECTED
    if update:
        expected.write_text(pages[path])
    found = list(difflib.unified_diff(expected.read_text().split("\n"), pages[path].split("\n"), lineterm=""))
    # The sources put this word in every menu, banner and footer.
    found += [f"{path} has furniture" for path, body in pages.items() if "FURNITURE" in body]
    if f"](./{path}#cooling)" not in pages.get("home.md", ""):
        found.append(f"home.md does not link to {path}#cooling")
    return found


def debian_sites_are_clean(forge: Path, shared: Path) -> bool:
    unpacked = WORK / "debian"
    for site in json.loads((shared / "data/sites.json").read_text()):
        if not (unpacked / site["root"]).exists():
            with tempfile.TemporaryDirectory() as folder:
                run("apt-get", "download", site["package"], cwd=Path(folder))
                run("dpkg", "-x", next(Path(folder).glob("*.deb")), unpacked)
    command = [sys.executable, str(shared / "tools/accept.py"), str(forge), "docs.sites"]
    result = subprocess.run(command, env={**os.environ, "SITES": str(unpacked)}, stdout=subprocess.PIPE, text=True)
    print(result.stdout, end="")
    # That check allows one page in ten to fail.
    return result.returncode == 0 and re.search(r"clean (\d+)/\1\b", result.stdout) is not None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("forge", type=Path)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--update", action="store_true", help=f"rewrite each {EXPECTED}")
    arguments = parser.parse_args()
    forge = arguments.forge.resolve()
    WORK.mkdir(parents=True, exist_ok=True)
    is_clean = True
    for name in GENERATORS:
        found = faults(name, crawl(forge, built(name)), arguments.update)
        print("FAIL" if found else "PASS", name)
        print(*found, sep="\n", end="\n" if found else "", flush=True)
        is_clean &= not found
    return 0 if debian_sites_are_clean(forge, arguments.shared.resolve()) and is_clean else 1


if __name__ == "__main__":
    sys.exit(main())
