"""The manual's examples run, page by page, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from seablocks.runner import load
from seablocks.runner.ir.operations import OPERATIONS
from seablocks.runner.studies.study_file import read_study

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
QUICK_COMMAND = re.compile(
    r"^seablocks (?:run|check|blocks|examples|new|draw|linearize|trim|tune|fit) .*", re.MULTILINE
)
"""The others need a display, a network or minutes, and have tests of their own."""


def examples(page):
    return [
        (language, name, text)
        for language, name, text in FENCE.findall(page.read_text(encoding="utf-8"))
        if name or language == "python" or (language == "sh" and QUICK_COMMAND.search(text))
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, write, command, tmp_path):
    files = [write(name, text) for _, name, text in examples(page) if name]
    for file in files:
        keys = yaml.safe_load(file.read_text(encoding="utf-8")) if file.suffix == ".yaml" else {}
        if "blocks" in keys and "inputs" not in keys and "time" in keys:
            assert load(file).run().status == "ok"
        elif "diagram" in keys and "vary" in keys:
            assert read_study(file).design.vary
    unnamed = [(language, text) for language, name, text in examples(page) if not name]
    for line in QUICK_COMMAND.findall(
        "".join(text for language, text in unnamed if language == "sh").replace("\\\n", "")
    ):
        done = command(*shlex.split(line, comments=True)[1:])
        assert done.returncode == 0, f"{line}\n{done.stderr}"
    imports = "".join(f"import {file.stem}\n" for file in files if file.suffix == ".py")
    script = write("page_script.py", imports + "\n".join(text for language, text in unnamed if language == "python"))
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def test_the_architecture_lists_every_operation():
    section = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").partition("| Kind | Operations |")[2]
    assert set(re.findall(r"`(\w+)`", section.partition("\n\n")[0])) == set(OPERATIONS)


def test_links_lead_to_files_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")) for page in PAGES}
    assert [(page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links[PAGES[0]])


def test_links_lead_to_headings():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    known = {page.resolve(): anchors(page) for page in PAGES}
    links = [
        (page.name, (page.parent / (file or page.name)).resolve(), anchor)
        for page in (*PAGES, ROOT / "CHANGELOG.md")
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
    ]
    assert links and [(name, anchor) for name, target, anchor in links if anchor not in known[target]] == []
