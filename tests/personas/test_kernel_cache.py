import os
import subprocess
import sys
import time
from pathlib import Path

SOURCES = {
    "__init__.py": "",
    "constants.py": "OFFSET = 100\n",
    "callee.py": (
        "from personas.jit import kernel\nfrom .constants import OFFSET\n\n"
        "@kernel\ndef scale(x):\n    return 2 * x + OFFSET\n"
    ),
    "caller.py": (
        "from personas.jit import entry\nfrom toy import callee\n\n@entry\ndef run(x):\n    return callee.scale(x)\n"
    ),
}


def start_toy(cache="cache"):
    command = [sys.executable, "-B", "-c", "from toy.caller import run; print(run(1))"]
    return subprocess.run(command, env=os.environ | {"PERSONAS_CACHE": cache}, capture_output=True, text=True)


def run_toy():
    """Its answer, and whether it had to compile."""
    ran = start_toy()
    assert ran.returncode == 0, ran.stderr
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
    edit("callee.py", "@kernel", "UNUSED = 1  # which no kernel names\n\n@kernel")
    assert run_toy() == (203, False)


def test_an_edit_translates_only_the_kernels_that_it_reaches():
    write_toy()
    run_toy()
    edit("caller.py", "scale(x)", "scale(x) + 1")
    assert run_toy() == (103, True)
    assert [len(list(Path("cache/kernels").glob(name))) for name in ("*.scale-*", "*.run-*")] == [1, 2]


def test_only_what_has_long_been_unused_is_pruned():
    write_toy()
    run_toy()
    stale, recent, old_release = (Path("cache/kernels", name) for name in ("stale", "recent", "old/play.nbi"))
    old_release.parent.mkdir()
    for path in stale, recent, old_release:
        path.touch()
    month_ago = time.time() - 30 * 24 * 3600
    for path in set(Path("cache/kernels").rglob("*")) - {recent}:
        os.utime(path, (month_ago, month_ago))
    edit("caller.py", "scale(x)", "scale(x) + 1")
    run_toy()
    assert sorted(path.name.split("-")[0].split(".")[-1] for path in Path("cache/kernels").rglob("*")) == [
        "recent",
        "run",
        "scale",
    ]


def test_a_cache_that_cannot_be_written_costs_only_a_compile():
    write_toy()
    Path("blocked").write_text("a file, where the folder should be")
    ran = start_toy("blocked")
    assert ran.stdout == "102\n" and "every start compiles" in ran.stderr and "reuse" not in ran.stderr


def test_a_damaged_cache_is_compiled_again():
    write_toy()
    run_toy()
    for path in Path("cache/kernels").iterdir():
        path.write_bytes(path.read_bytes()[:40])
    assert run_toy() == (102, True)
    assert run_toy() == (102, False)


def test_a_new_field_moves_the_others_without_a_new_translation():
    write_toy()
    Path("toy/callee.py").write_text(
        "from personas.jit import kernel\n@kernel\ndef half(a):\n    return a.x * 3 // 2\n"
    )
    Path("toy/caller.py").write_text(
        "from personas.jit import allocate, entry\nfrom personas.kernel_layout import extensible\n"
        "from toy.callee import half\n"
        "def run(x):\n    toys = allocate(extensible('toy', x='i8'))\n    toys['x'] = 7\n"
        "    return int(entry(lambda toys: half(toys[0]))(toys))\n"
    )
    assert run_toy() == (10, True)
    (translation,) = Path("cache/kernels").glob("*.half-*")
    written = translation.stat().st_ino
    edit("caller.py", "x='i8'", "before='i8', x='i8'")
    assert run_toy() == (10, True) and translation.stat().st_ino == written
    edit("caller.py", "x='i8'", "x='f8'")
    assert run_toy() == (10, True) and translation.stat().st_ino != written
