import importlib
import sys

import pytest
from support.bindings import WARNINGS_ARE_ERRORS, copy_of_checkout, made_once
from support.library import ROOT, run

UV = ROOT / "scripts/uv"


def _install_python_package(folder):
    sources = copy_of_checkout(folder / "sources")
    # This builds the wheel from the source distribution, so it tries both.
    build = [UV, "build", "--python", sys.executable, sources / "bindings/python"]
    run(*build, "--out-dir", folder / "dist", env=WARNINGS_ARE_ERRORS)
    run(UV, "venv", "--python", sys.executable, folder / "venv")
    run(UV, "pip", "install", "--python", folder / "venv", "--no-index", *folder.glob("dist/*.whl"))


@pytest.fixture(scope="session")
def python_environment(tmp_path_factory):
    """A virtual environment with burnish_crypto and nothing else."""
    return made_once(tmp_path_factory, "python-binding", _install_python_package) / "venv"


@pytest.fixture(scope="session")
def ours(python_environment):
    """The installed burnish_crypto."""
    (packages,) = python_environment.glob("lib/*/site-packages")
    sys.path.insert(0, str(packages))
    try:
        return importlib.import_module("burnish_crypto")
    finally:
        sys.path.remove(str(packages))
