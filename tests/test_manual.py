"""The manual's commands run, its links lead somewhere, and it stays short."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from console.cli.app import build_app
from tests.conftest import CHECKOUT
from tests.soak.opponents.bots import write_bot

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
JOBS = ["breed", "your-bot", "opponents", "research"]
MOST_WORDS = 19_800
COMMANDS = get_command(build_app()).commands
# Each example runs as it is written, but with the least work that still takes its whole path.
SMALLER = {
    "ab": "--battles 1 --rounds 1",
    "audit": "--battles 1 --compare-battles 0 --counter-battles 0",
    "counter": "--battles 1 --rounds 1",
    "export": "--rounds 1",
    "gauntlet": "--styles 0 --battles 1 --rounds 1",
    "ladder": "--battles 1 --rounds 1",
    "league": "--battles 0",
    "new-epoch": "--rounds 1 --thinking lean",
    "soak": "--battles 4",
    "tune": "--battles 12 --rounds 1 --against spinner",
}


def examples(text):
    """The words after `personas`, on each line of code."""
    lines = re.findall(r"^(?:    )?personas (.*)$", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def read(page):
    return page.read_text(encoding="utf-8")


def require_understood(words):
    name, *arguments = words
    command = COMMANDS[name]
    spellings = {word for option in command.params for word in (*option.opts, *option.secondary_opts)}
    assert {word for word in arguments if word.startswith("--")} <= spellings | {"--help"}, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_command_and_link_exists(page):
    text = read(page)
    inline = [shlex.split(each) for each in re.findall(r"`personas ([a-z][^`]*)`", text)]
    for words in examples(text) + inline:
        require_understood(words)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}, file


def test_it_stays_short():
    assert sum(len(read(page).split()) for page in PAGES) <= MOST_WORDS


def test_the_readmes_examples_are_those_of_the_jobs():
    """So running those runs these."""
    taught = [set(words) for job in JOBS for words in examples(read(CHECKOUT / "docs" / f"{job}.md"))]
    for words in examples(read(PAGES[0])):
        assert words == ["serve"] or any(set(words) <= each for each in taught), words


@pytest.mark.parametrize("job", JOBS)
def test_a_jobs_examples_run_in_order(cli, job):
    shutil.copytree(CHECKOUT / "docs" / "Sample", "docs/Sample")
    Path("robots").mkdir()
    for name in "One", "Two":
        write_bot(name, entry={"name": name, "version": "1", "authors": [name]}).rename(f"robots/{name}")
    if job in ("opponents", "research"):
        assert cli("new-epoch", "--panel", "spinner", "orbiter", "--rounds", 1, "--jobs", 1).status == 0
    for words in examples(read(CHECKOUT / "docs" / f"{job}.md")):
        name = words[0]
        smaller = SMALLER.get(name, "").split() + ["--jobs", "1"] * (name in SMALLER)
        smaller += ["--battles", "600"] * (name == "soak" and job == "research")
        smaller += ["--styles", "1"] * (name == "export" and "--styles" in words)
        smaller += ["--against", "orbiter"] * ("--share" in words)  # the page before has fought the sample
        ran = cli(*words, *smaller)
        assert ran.status == 0, (words, ran.err)
        for suggested in re.findall(r"^Next, .*: personas (.*)$", ran.out, re.MULTILINE):
            require_understood(shlex.split(suggested))
