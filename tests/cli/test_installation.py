"""Installed outside the checkout, Burnish works on a machine with no compiler and no assembler."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[2]
UV = ROOT / "scripts" / "uv"


def run(*words, **options):
    return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_package_optimizes(origin, tmp_path):
    if origin == "wheel":
        run(UV, "build", "--out-dir", tmp_path / "dist", ROOT)
        (package,) = (tmp_path / "dist").glob("*.whl")
        modules = {path.relative_to(ROOT / "src").as_posix() for path in (ROOT / "src").rglob("*.lean")}
        assert set() < modules <= set(ZipFile(package).namelist())
    elif (ROOT / ".git").exists():
        package = f"git+file://{ROOT}@{run('git', 'rev-parse', 'HEAD', cwd=ROOT).strip()}"
    else:
        pytest.skip("this is not a git checkout")
    run(UV, "venv", "--python", sys.executable, tmp_path / "venv")
    # With no C compiler, the build falls back on Zig's.
    run(UV, "pip", "install", "--python", tmp_path / "venv", package, env=os.environ | {"CC": "false"})
    shutil.copy(ROOT / "examples" / "mlkem_pointwise.S", tmp_path)
    command = [tmp_path / "venv" / "bin" / "burnish", "optimize", "mlkem_pointwise.S", "--cpu", "cortex-a55"]
    assert "proved equivalent" in run(*command, "-o", "out.S", cwd=tmp_path, env={"PATH": "/nowhere"})
