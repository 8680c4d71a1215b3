"""What belongs to a bot, and that fighting it changes none of it."""

import hashlib
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from archive_server.epoch_spec import PanelMember
from personas.errors import PersonasError
from soak.opponents import named, tuned_file
from soak.opponents.folder import BotFolder
from tests.soak.opponents.bots import write_bot
from tests.soak.opponents.test_folder import folder_with, output_of

SPAR = ["spar", "default", "--rounds", 1, "--jobs", 1, "--bot"]


def snapshot(folder=Path()):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def version(folder):
    return BotFolder.open(folder).content_hash


def test_spar_keeps_what_a_bot_saves_only_when_asked(cli):
    code = "os.makedirs('data', exist_ok=True); open('data/memory', 'a').write('x')"
    folder = write_bot(code=code, script="python3 Circler.py\r\n")
    before = snapshot()
    assert cli(*SPAR, folder).status == 0
    assert snapshot() == before
    assert cli(*SPAR, folder, "--battles", 2, "--keep-files").status == 0
    assert (folder / "data/memory").read_text() == "xx"
    assert (folder / "Circler.sh").read_bytes().endswith(b"\r\n")


def test_a_bot_cannot_write_to_what_lies_around_it_or_is_linked_into_it():
    script = """../deps/install.sh; cat ../deps/.done linked/word node_modules/tool/word
    for file in ../new ../../new ../Other/new linked/word up/new node_modules/tool/word; do echo no > $file; done 2>&-
    rm ../deps/needs"""
    around = {"../deps/install.sh": 'cd "$(dirname "$0")"; cat needs > .done', "../deps/needs": "a ", "../Other/x": ""}
    inside = {"../../far/word": "b ", "node_modules/tool/word": "c"}
    folder = folder_with({"Bot.sh": script, **around, **inside}, "bots/Bot")
    (folder / "linked").symlink_to(Path("far").resolve())
    (folder / "up").symlink_to("..")
    before = snapshot()
    assert output_of(folder) == "a b c"
    assert snapshot() == before


def test_a_bots_own_virtual_environment_is_read_and_not_changed():
    install = (
        "[[ $(command -v pip) == */personas-bot-* ]] && python -m pip install -q --no-index extra-1-py3-none-any.whl"
    )
    script = f". .venv/bin/activate; {install} 2>&-; python -c 'import mine, extra; print(mine.WORD, extra.WORD)'"
    folder = folder_with({"My Bot.sh": script}).resolve()
    venv.create(folder / ".venv", symlinks=True)
    (packages,) = folder.glob(".venv/lib/*/site-packages")
    (packages / "mine.py").write_text("WORD = 'own'")
    (packages / "pip").symlink_to(Path(pytest.importorskip("pip").__file__).parent)
    with zipfile.ZipFile(folder / "extra-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("extra.py", "WORD = 'installed'")
        wheel.writestr("extra-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: extra\nVersion: 1\n")
        wheel.writestr("extra-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("extra-1.dist-info/RECORD", "")
    copied = shutil.copytree(folder, "My Bot 2", symlinks=True)
    before = snapshot()
    assert output_of(copied) == "own installed"
    assert snapshot() == before


USE = "\nfrom core.tactics import WORD; print(WORD)"


@pytest.mark.parametrize(
    "files",
    [
        {"Hero.sh": "PYTHONPATH=.. exec python3 main.py", "main.py": USE},
        {"Hero.sh": 'cd "$(dirname "$0")/.." && python3 -m Hero.main', "main.py": USE},
        {"Hero.sh": "cat ../core/tactics.py - <<< 'print(WORD)' | python3"},
        {"Hero.py": "import sys, pathlib\nsys.path.append(str(pathlib.Path(__file__).resolve().parent.parent))" + USE},
        {"Hero.py": "import sys, pathlib\nsys.path.append(str(pathlib.Path(__file__).resolve().parents[1]))" + USE},
        {
            "Hero.py": "import sys, os\nHERE = os.path.dirname(__file__)\nsys.path.append(os.path.join(HERE, '..'))"
            + USE
        },
        {"Hero.py": "import sys, os\nsys.path.append(os.path.dirname(os.getcwd()))\nimport util", "../util.py": USE},
    ],
    ids=range(7),
)
def test_code_beside_the_folder_runs_and_is_part_of_the_version(files):
    old, new, twin = (
        folder_with(files | {"../core/tactics.py": f"WORD = '{word}'\n", "../notes/todo.py": place}, f"{place}/Hero")
        for place, word in (("old", "slow"), ("new", "fast"), ("twin", "fast"))
    )
    assert [output_of(old), output_of(new)] == ["slow", "fast"]
    assert version(old) != version(new) == version(twin)


def test_what_a_bot_merely_mentions_is_no_part_of_it():
    code = "import pathlib\ndata = pathlib.Path(__file__).parent / 'data'  # Mine, etc.. for i in 0..9"
    folder = folder_with({"Mine.py": code, "README.md": "See ../data", "../data/x.py": ""}, "bots/Mine2")
    assert [path.name for path in BotFolder.open(folder).files.paths] == ["Mine2", "Mine.py", "README.md"]


def test_notes_beside_a_bot_make_no_new_version():
    folder = folder_with({"Bot.py": "# see ../docs/plan.md", "../docs/plan.md": "one"}, "bots/Bot")
    before = version(folder)
    Path("bots/docs/plan.md").write_text("two")
    assert version(folder) == before


def test_a_bot_that_misses_a_neighbour_is_told_how_to_get_it(cli):
    folder = folder_with({"Bot.sh": "up=.; cat $up$up/word$((1+1))", "../word2": ""}, "bots/Bot")
    assert "write ../word2 in one" in cli(*SPAR, folder).error


@pytest.mark.parametrize("archive", ["personas.db", "results.sqlite"])
def test_our_own_files_in_a_bots_folder_make_no_new_version(cli, monkeypatch, archive):
    monkeypatch.chdir(write_bot())
    monkeypatch.setenv("PERSONAS_STATE", str(Path.cwd().with_name("state")))
    before = version(".")
    assert cli("new-epoch", "--rounds", 1, "--jobs", 1, "--panel", ".", "orbiter", "--archive", archive).status == 0
    assert cli(*SPAR, ".", "--record", "fight.battle.gz").status == 0
    tuned_file.save(BotFolder.open("."), Path("tuned.json"), "trial")
    Path(f"{archive}.key").write_text("hush")
    Path(f"{archive}.recordings").mkdir()
    Path(f"{archive}.recordings", "row").touch()
    assert version(".") == before
    show = "from soak.opponents.folder import BotFolder; print(BotFolder.open('.').content_hash)"
    with open("report.txt", "w") as report:
        subprocess.run([sys.executable, "-P", "-c", show], stdout=report, check=True)
    assert Path("report.txt").read_text().strip() == before


def test_a_run_ignores_a_new_file_and_names_an_edited_one():
    folder = folder_with({"My Bot.sh": "ls"})
    bot = BotFolder.open(folder)
    (folder / "notes").touch()
    (folder / "My Bot.sh").write_text("ls")
    assert output_of(bot) == "My Bot.sh"
    (folder / "My Bot.sh").write_text("pwd")
    with pytest.raises(PersonasError, match=r"have changed \(.*My Bot.sh\)"):
        output_of(bot)


def test_a_panel_of_the_last_release_still_finds_a_bot_with_a_library_beside_it(monkeypatch):
    monkeypatch.setenv("PERSONAS_STATE", "state")
    folder = folder_with({"Bot.java": "code", "../lib/api.jar": ""}, "bots/Bot").resolve()
    stored = hashlib.sha256(b"Bot.java\0" + hashlib.sha256(b"code").digest()).hexdigest()[:16]
    Path("state/bots").mkdir(parents=True)
    Path("state/bots", stored).write_text(str(folder))
    assert version(folder) != stored
    assert named.folder_of(PanelMember.model_construct(name="Bot", content_hash=stored)).content_hash == stored
