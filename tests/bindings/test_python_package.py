"""burnish_crypto as it is installed."""

import os
import re
import sys

from support.bindings import example, repository_url
from support.library import ROOT, run

UV = ROOT / "scripts/uv"


def run_example(environment):
    return run(environment / "bin/python", "-I", "-c", example("python.md", "python"), cwd=environment)


def test_the_example_runs_with_the_wheel_alone(python_environment):
    installed = [path.name.split("-")[0] for path in python_environment.glob("lib/*/*/*.dist-info")]
    assert installed == ["burnish_crypto"]
    assert run_example(python_environment) == b"True\n"


def test_users_get_the_types(python_environment, tmp_path):
    (tmp_path / "user.py").write_text(example("python.md", "python") + "key.sign('text')  # type: ignore\n")
    python = python_environment / "bin/python"
    run(sys.executable, "-m", "mypy", "--strict", "--python-executable", python, "user.py", cwd=tmp_path)


def test_pip_installs_from_a_git_url(tmp_path):
    url = f"git+{repository_url(tmp_path / 'repository')}#subdirectory=bindings/python"
    run(UV, "venv", "--seed", "--python", sys.executable, tmp_path / "venv")
    unoptimized = os.environ | {"CFLAGS": "-O0"}
    run(tmp_path / "venv/bin/pip", "install", "--no-cache-dir", url, env=unoptimized)
    assert run_example(tmp_path / "venv") == b"True\n"


def test_the_bindings_compile_the_library_as_cmake_does():
    cmake = (ROOT / "crypto/cmake/target.cmake").read_text()
    everywhere = re.search(r"set\(wanted (.*)\)", cmake)[1]
    hosted = re.search(r"else\(\)\s*list\(APPEND wanted (.*)\)", cmake)[1]
    script = (ROOT / "bindings/common/build-archive").read_text()
    options = re.search(r"for option in ([^;]*);", script)[1].replace("\\", "")
    assert options.split() == f"{everywhere} {hosted}".split()
