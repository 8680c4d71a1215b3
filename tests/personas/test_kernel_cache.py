import os
import subprocess
import sys
from pathlib import Path

SOURCES = {
    "__init__.py": "",
    "constants.py": "OFFSET = 100\n",
    "callee.py": (
        "from personas.jit import kernel\nfrom toy.constants import OFFSET\n\n"
        "@kernel\ndef scale(x):\n    return 2 * x + OFFSET\n"
    ),
    "caller.py": (
        "from personas.jit import entry\nfrom toy import callee\n\n@entry\ndef run(x):\n    return callee.scale(x)\n"
    ),
}


def run_toy(cache="cache"):
    """Its answer, and whether it had to compile."""
    command = [sys.executable, "-B", "-c", "from toy.caller import run; print(run(1))"]
    ran = subprocess.run(
        command, env=os.environ | {"PERSONAS_CACHE": cache}, capture_output=True, text=True, check=True
    )
    return int(ran.stdout), "Compiling" in ran.stderr


def edit(name, old, new):
    """Keeps the size and the time stamp, as a quick edit or an unpacked archive may."""
    path = Path("toy", name)
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def write_toy():
    Path("toy").mkdir()
    for name, source in SOURCES.items():
        Path("toy", name).write_text(source)


def test_an_edited_callee_is_never_served_stale():
    write_toy()
    assert run_toy() == (102, True)
    assert run_toy() == (102, False)
    edit("callee.py", "2 * x", "3 * x")
    assert run_toy() == (103, True)
    edit("constants.py", "100", "200")
    assert run_toy() == (203, True)


def test_a_cache_that_cannot_be_written_costs_only_a_compile():
    write_toy()
    Path("blocked").write_text("a file, where the folder should be")
    assert run_toy("blocked") == (102, True)


def test_a_damaged_cache_is_compiled_again():
    write_toy()
    run_toy()
    for path in Path("cache").rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert run_toy() == (102, True)
    assert run_toy() == (102, False)
