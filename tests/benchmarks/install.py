"""Installs the last commit outside the checkout, from a built wheel and from a git URL, and uses it as a user would.

python -m tests.benchmarks.install [--python python3.13] [--source wheel|git]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

CHECKOUT = Path(__file__).resolve().parents[2]
STATIC = "console/web/static/"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PERSONAS_ARCHIVE")}


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, env=ENVIRONMENT, check=True, stdout=subprocess.PIPE, text=True).stdout


def built_wheel(folder):
    run("git", "clone", "--quiet", CHECKOUT, "source", cwd=folder)
    run(sys.executable, "-m", "build", "--quiet", "--outdir", "dist", "source", cwd=folder)  # by way of the sdist
    return next(folder.glob("dist/*.whl"))


def check_console(url, key):
    files = run("git", "ls-tree", "-r", "--name-only", "HEAD", STATIC, cwd=CHECKOUT).split()
    with httpx.Client(base_url=url, trust_env=False, timeout=300, headers={"Authorization": f"Bearer {key}"}) as http:
        pages = ["/", "/personas", "/console/grid", "/console/replay?first=default&second=default&rounds=1"]
        for path in [*pages, *(f"/static/{file.removeprefix(STATIC)}" for file in files)]:
            http.get(path).raise_for_status()
    return len(files)


def check_install(python, requirement, folder):
    run(python, "-m", "venv", "venv", cwd=folder)
    pip, personas = folder / "venv/bin/pip", folder / "venv/bin/personas"
    constraints = CHECKOUT / "constraints.txt"
    run(pip, "install", "--quiet", "--disable-pip-version-check", "--constraint", constraints, requirement, cwd=folder)
    started = time.perf_counter()
    run(personas, "--help", cwd=folder)
    help_seconds = time.perf_counter() - started
    command = [personas, "soak", "--battles", "60", "--port", "0", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, text=True, **pipes) as soak:
        url = next(line for line in soak.stderr if line.startswith("Console:")).split()[1]
        files = check_console(url, (folder / "personas.db.key").read_text().strip())
        report, messages = soak.communicate()
    assert soak.returncode == 0, messages
    samples = json.loads(run(personas, "grid", "--json", cwd=folder))["samples"]
    assert samples == json.loads(report)["samples"] == 60
    return f"--help in {help_seconds:.2f} s; a soak stored {samples} samples and served a replay and {files} files"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--source", choices=["wheel", "git"])
    options = parser.parse_args()
    for source in [options.source] if options.source else ["wheel", "git"]:
        with tempfile.TemporaryDirectory() as name:
            requirement = built_wheel(Path(name)) if source == "wheel" else f"git+{CHECKOUT.as_uri()}"
            print(f"From {source}: {check_install(options.python, requirement, Path(name))}", flush=True)


if __name__ == "__main__":
    main()
