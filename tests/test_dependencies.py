import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions, version
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
OURS = {"archive_server", "console", "personas", "soak"}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_imported_library_is_declared():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    requirements = project["dependencies"] + project["optional-dependencies"]["dask"]
    declared = {re.match(r"[\w-]+", line)[0].replace("-", "_") for line in requirements}
    imported = {name for ours in OURS for path in (CHECKOUT / ours).rglob("*.py") for name in imported_packages(path)}
    providers = packages_distributions()
    libraries = {providers[name][0].replace("-", "_") for name in imported - OURS - sys.stdlib_module_names}
    assert libraries <= declared


def test_each_of_the_six_founding_packages_does_work():
    homes = {"ribs": "soak", "numpy": "personas", "pytest": "tests"}
    homes |= dict.fromkeys(["httpx", "starlette", "aiosqlite"], "archive_server")
    for package, home in homes.items():  # the linter refuses an import that is not used
        assert any(package in imported_packages(path) for path in (CHECKOUT / home).rglob("*.py")), package


def test_numba_is_held_to_the_minor_release_whose_private_parts_we_use():
    major, minor = map(int, version("numba").split(".")[:2])
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    assert f"numba>={major}.{minor},<{major}.{minor + 1}" in project["dependencies"]
