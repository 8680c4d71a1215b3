"""What goes wrong on Windows or macOS, each in a form that shows on Linux."""

import mimetypes
import os
import pickle
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from console.web import listening
from console.web.server import serving
from personas.children import beyond_ctrl_c
from soak.opponents.folder import BotFolder
from soak.opponents.workspace import environment
from soak.workers.supervisor import Request, Supervisor
from tests.soak.opponents.test_folder import folder_with, output_of


def standard_input_is_empty(parent):
    return os.path.samestat(os.fstat(0), os.stat(os.devnull))


def test_a_worker_does_not_wait_on_standard_input_where_numpy_would_look():
    supervisor = Supervisor()
    try:
        assert pickle.loads(supervisor.run(Request(pickle.dumps(standard_input_is_empty), 60), None).result)
    finally:
        supervisor.close()


def test_a_bots_program_is_started_by_its_full_path_on_the_bots_own_path():
    folder = folder_with({"My Bot.py": "import sys; print(sys.orig_argv[0])"})
    program = Path(output_of(folder))
    assert program.is_absolute()
    assert program.parents[2].name.startswith("personas-bot-")


def test_a_bot_starts_where_links_are_forbidden(monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(1314, "A required privilege is not held by the client")

    monkeypatch.setattr(os, "symlink", refuse)
    files = {"Bot.sh": "cat ../lib/a node_modules/b", "../lib/a": "a", "node_modules/b": "b", ".git/HEAD": ""}
    assert output_of(folder_with(files, "bots/Bot")) == "ab"


def test_no_process_of_ours_stays_in_the_workspace_that_it_must_remove():
    assert "personas-bot-" not in output_of(folder_with({"My Bot.sh": "readlink /proc/$PPID/cwd"}))


def test_cmd_exe_gets_a_scripts_name_only_in_quotes(monkeypatch):
    folder = folder_with({"R&D (2).cmd": ""}, "R&D (2)")
    monkeypatch.setattr(sys, "platform", "win32")
    bot = BotFolder.open(folder)
    line = subprocess.list2cmdline(bot.command)
    assert "&" not in line
    assert bot.about[line.split("%")[1]] == f'".{os.sep}R&D (2).cmd"'


def test_a_setting_replaces_a_variable_that_windows_takes_for_the_same(monkeypatch, tmp_path):
    monkeypatch.setenv("GUN", "the shell's")
    bot = BotFolder.open(folder_with({"My Bot.sh": ""})).adjusted(["Gun=set"])
    with monkeypatch.context() as patch:
        patch.setattr("soak.opponents.pythons.with_python", lambda variables, workspace: variables)
        patch.setattr(os.path, "normcase", str.lower)
        variables = environment(bot, tmp_path, tmp_path, {})
    assert [text for name, text in variables.items() if name.upper() == "GUN"] == ["set"]


def test_a_child_on_windows_gets_the_flag_that_keeps_ctrl_c_from_it(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
    assert beyond_ctrl_c() == {"creationflags": 0x200}


def test_the_console_serves_scripts_as_scripts_whatever_the_registry_says(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    with serving(tmp_path / "personas.db", port=0) as console:
        reply = httpx.get(f"{console.url}/static/js/main.js", trust_env=False)
    assert reply.headers["content-type"].startswith("text/javascript")


def test_the_default_port_moves_aside_if_windows_has_reserved_it(monkeypatch):
    def create_server(address, **options):
        if address[1]:
            raise OSError(10013, "An attempt was made to access a socket in a way forbidden")
        return allowed(address, **options)

    allowed = socket.create_server
    monkeypatch.setattr(socket, "create_server", create_server)
    with listening.listen(listening.LOOPBACK, None) as listener:
        assert listener.getsockname()[1] != listening.DEFAULT_PORT


@pytest.mark.parametrize("litter", [".DS_Store", "Thumbs.db"])
def test_looking_at_a_folder_makes_no_new_version(litter):
    folder = folder_with({"My Bot.sh": ""})
    before = BotFolder.open(folder).content_hash
    (folder / litter).write_bytes(b"\0")
    assert BotFolder.open(folder).content_hash == before
