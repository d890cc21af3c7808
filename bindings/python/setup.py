"""Links libburnish into the extension module. A source distribution carries a copy of it in `vendor`."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

HERE = Path(__file__).resolve().parent
ROOT = HERE / "vendor" if (HERE / "vendor").is_dir() else HERE.parents[1]
VENDORED = ("bindings/common", "crypto/include", "crypto/src", "crypto/tuned")
# The stable ABI serves every later Python, but does not exist where there is no GIL.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")


class BuildWithLibrary(build_ext):
    def build_extension(self, extension: Extension) -> None:
        folder = Path(self.build_temp, "library").resolve()
        compiler = {"CC": sysconfig.get_config_var("CC") if not shutil.which("cc") else "cc"}
        script = ROOT / "bindings/common/build-archive"
        subprocess.run(["sh", script, folder], check=True, env=compiler | dict(os.environ))
        extension.extra_objects = [str(folder / "libany_key.a")]
        extension.depends = extension.extra_objects
        super().build_extension(extension)


class SourcesWithLibrary(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        for folder in VENDORED:
            scripts = shutil.ignore_patterns("*.py", "__pycache__")
            shutil.copytree(ROOT / folder, Path(base_dir, "vendor", folder), ignore=scripts)
        shutil.copy(ROOT / "LICENSE", Path(base_dir, "vendor"))


setup(
    ext_modules=[
        Extension(
            "burnish_crypto._native",
            ["native/module.c"],
            include_dirs=[str(ROOT / "bindings/common"), str(ROOT / "crypto/include")],
            define_macros=[("Py_LIMITED_API", "0x030B0000")] if STABLE_ABI else [],
            # Another copy of the library in the process must not take over this one's calls.
            extra_link_args=["-Wl,--exclude-libs,ALL"] if sys.platform == "linux" else [],
            py_limited_api=STABLE_ABI,
        )
    ],
    cmdclass={"build_ext": BuildWithLibrary, "sdist": SourcesWithLibrary},
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE_ABI else {},
)
