"""Asks questions of real packages, and imports real manuals.

Usage: ask.py FORGE. It installs what it needs below target/ci/packages.

`questions.tsv` is model-labelled, and was written before any result was seen. A row has an ecosystem, a package, a
question, and a pattern that the answer holds.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
WORK = HERE.parents[1] / "target/ci/packages"
LEAST_SHARE = 0.8
MANUALS = {"flask": "3.1.3", "django": "5.2.20"}
ADORNMENT = re.compile(r"([=\-~`^*#+\"'])\1{2,}")
CODE = re.compile(r"\s*\.\. (code-block|sourcecode|code|console)::")


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=WORK, check=True, stdout=subprocess.DEVNULL)


def install(packages: dict[str, list[str]]) -> None:
    (WORK / "src").mkdir(parents=True, exist_ok=True)
    (WORK / "src/lib.rs").touch()
    (WORK / "package.json").write_text("{}")
    crates = "".join('{} = "={}"\n'.format(*crate.split("@")) for crate in packages["cargo"])
    (WORK / "Cargo.toml").write_text(
        f'[workspace]\n[package]\nname = "asker"\nedition = "2021"\n[dependencies]\n{crates}'
    )
    run("cargo", "fetch", "--quiet")
    run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", *packages["npm"])
    run(sys.executable, "-m", "venv", ".venv")
    run(".venv/bin/pip", "install", "--quiet", *(package.replace("@", "==") for package in packages["pypi"]))


def forge(home: str, *arguments: str | Path) -> Any:
    cargo = os.environ.get("CARGO_HOME", str(Path.home() / ".cargo"))
    command = [Path(sys.argv[1]).resolve(), "--json", *arguments]
    done = subprocess.run(command, cwd=WORK, env={"HOME": home, "CARGO_HOME": cargo}, capture_output=True, check=True)
    return json.loads(done.stdout)


def ask(home: str) -> bool:
    rows = [line.split("\t") for line in (HERE / "questions.tsv").read_text().splitlines()]
    install({kind: sorted({row[1] for row in rows if row[0] == kind}) for kind in ("npm", "pypi", "cargo")})
    answered: Counter[str] = Counter()
    for ecosystem, package, question, answer in rows:
        hits = forge(home, "recall", question, "--package", package, "-n", "3")["results"]
        if any(re.search(answer, hit["id"].partition("#")[2] + hit["text"]) for hit in hits):
            answered[ecosystem] += 1
        else:
            print(f"  missed, {package}: {question}")
    print(f"{answered.total()} of {len(rows)} questions have their answer in the first three hits: {dict(answered)}")
    return answered.total() >= LEAST_SHARE * len(rows)


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def code_of(concept: str) -> set[str]:
    code, fence = set(), ""
    for line in (line.lstrip("> ").strip() for line in concept.splitlines()):
        if not fence and (opening := re.fullmatch(r"(?:- |1\. )?(`{3,})[^`]*", line)):
            fence = opening[1]
        elif line == fence:
            fence = ""
        elif fence:
            code.add(line)
    return code


def lost_from(source: str, concept: str) -> list[str]:
    """The headings and the lines of code that a page has lost."""
    lines = source.expandtabs().splitlines()
    titles = [line for line in concept.splitlines() if line.startswith("#")]
    headings = [letters(re.sub(r"\]\([^)]*\)", "", title)) for title in titles]
    fenced = code_of(concept)
    lost = []
    for at, line in enumerate(lines):
        before = lines[at - 1] if at else ""
        if ADORNMENT.fullmatch(line) and before.strip() and len(line) >= len(before.rstrip()):
            title = letters(re.sub(r":[\w:-]+:(?=`)|(?<!`) ?<[^<>`]*>(?=`(?!`))", "", before))
            lost += [] if title in headings else [before]
        elif CODE.match(line) or line.endswith("::") and not line.lstrip().startswith(".."):
            margin = len(line) - len(line.lstrip(" *-#." if not CODE.match(line) else " "))
            for code in lines[at + 1 :]:
                if code.strip() and len(code) - len(code.lstrip()) <= margin:
                    break
                is_kept = code.lstrip("> ").strip() in fenced or re.match(r"\s*(:[\w-]+:( |$)|$)", code)
                lost += [] if is_kept else [code]
    return lost


def import_manual(home: str, name: str, version: str) -> bool:
    archive = WORK / f"{name}-{version}.tar.gz"
    if not archive.exists():
        run(".venv/bin/pip", "download", "--quiet", "--no-deps", "--no-binary", name, f"{name}=={version}")
    with tarfile.open(archive) as sources:
        sources.extractall(home, filter="data")
    docs, out = Path(home, f"{name}-{version}/docs"), Path(home, name)
    forge(home, "docs", "import", docs, "--out", out)
    texts = (file.read_text() for file in out.rglob("*.md"))
    concepts = {found[1]: text for text in texts if (found := re.search(r'(?m)^resource: "(.*)"$', text))}
    pages = [file for file in docs.rglob("*") if file.suffix in (".rst", ".txt") and file.name != "requirements.txt"]
    lost = [
        f"{page.relative_to(docs)}: {what}"
        for page in pages
        for concept in [concepts.get(str(page.relative_to(docs)))]
        for what in (lost_from(page.read_text(), concept) if concept else ["the page"])
    ]
    print(f"{name}: {len(pages)} pages; {len(lost)} pages, headings or lines of code are lost", *lost[:20], sep="\n  ")
    return not lost


def main() -> int:
    with tempfile.TemporaryDirectory() as home:
        passed = [ask(home), *(import_manual(home, name, version) for name, version in MANUALS.items())]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
