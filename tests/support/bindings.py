"""What the tests of the bindings share."""

import fcntl
import os
import re
import shutil

from support.library import ROOT, run

WARNINGS_ARE_ERRORS = os.environ | {"CFLAGS": "-O2 -Wall -Wextra -Wshadow -Werror"}


def made_once(tmp_path_factory, name, make):
    """A folder outside the checkout, which the first of pytest's workers to ask fills with make(folder)."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.with_suffix(".done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            folder.with_suffix(".done").touch()
    return folder


def copy_of_checkout(folder):
    """Copies the files that git does not ignore, as they are now, so that a build leaves no trace here."""
    listed = run("git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").decode()
    for name in listed.split("\0"):
        if (ROOT / name).is_file() or (ROOT / name).is_symlink():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    return folder


def repository_url(folder):
    """The git URL of a new repository of those files."""
    git = ["git", "-C", copy_of_checkout(folder), "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Copy"]):
        run(*git, *command)
    return folder.as_uri()


def example(page, language):
    """The first block of that language in a page of the docs."""
    return re.search(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)[1]
