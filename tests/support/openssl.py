"""OpenSSL's command, with the provider and without."""

import os
import re
import shutil
import subprocess

import pytest
from support.library import ROOT, run


def newer_openssl():
    """The path of OpenSSL 3.5 or later. Without one, the test is skipped."""
    for name in (os.environ.get("BURNISH_OPENSSL"), ROOT / ".venv/openssl/bin/openssl", "openssl"):
        program = name and shutil.which(name)
        if program and b"ML-KEM-768" in run(program, "list", "-kem-algorithms"):
            return program
    return pytest.skip("no OpenSSL 3.5 or later: name one in BURNISH_OPENSSL, or `make test` with micromamba")


def configuration(module, trace=None, hybrid=False):
    """That of the manual."""
    basic, groups = re.findall(r"^```ini\n(.*?)^```", (ROOT / "docs/openssl.md").read_text(), re.M | re.S)
    settings = f"module = {module}" + (f"\ntrace = {trace}" if trace else "")
    return re.sub("module = .*", lambda _: settings, basic) + (groups if hybrid else "")


class OpenSSL:
    """`openssl("pkey -in key.pem")` runs that in the folder, and gives its output."""

    def __init__(self, program, folder, module=None, hybrid=False):
        self.program, self.folder, self._trace = program, folder, folder / "trace"
        self.environment = os.environ | {"OPENSSL_CONF": os.devnull}
        if module:
            (folder / "burnish.cnf").write_text(configuration(module, self._trace, hybrid))
            self.environment["OPENSSL_CONF"] = str(folder / "burnish.cnf")

    def __call__(self, line, **options):
        return run(self.program, *line.split(), cwd=self.folder, env=self.environment, timeout=120, **options)

    def refuses(self, line):
        """The message of a command that must fail, and not by a signal."""
        command = [self.program, *line.split()]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, timeout=120
        )
        assert done.returncode == 1
        return (done.stdout + done.stderr).decode(errors="replace")

    def work(self):
        """What the library has done since the last call."""
        lines = self._trace.read_text().splitlines()
        self._trace.write_text("")
        return lines
