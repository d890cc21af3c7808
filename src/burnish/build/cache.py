"""Proved products by the key of their job. A killed build resumes from here."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

from burnish.api.output import write_whole
from burnish.build.results import Product, Status
from burnish.errors import InputError, Location


class Cache:
    """An entry is a line with a digest, a line of JSON, and the content.

    Entries need no version of their own: the tool's is part of the key.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "build"

    def find(self, key: str) -> Product | None:
        try:
            digest, _, rest = (self._folder / key).read_bytes().partition(b"\n")
        except OSError:
            return None
        if digest != _digest(key, rest):
            return None
        described, _, content = rest.partition(b"\n")
        found = Product(**json.loads(described), content=content)
        return replace(found, status=Status(found.status), notes=tuple(found.notes))

    def store(self, key: str, product: Product) -> None:
        described = {name: value for name, value in asdict(product).items() if name != "content"}
        rest = json.dumps(described).encode() + b"\n" + product.content
        self.keep(key, _digest(key, rest) + b"\n" + rest)

    def keep(self, name: str, content: bytes) -> Path:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(error.strerror or "cannot create it", Location(str(self._folder))) from None
        write_whole(str(self._folder / name), content)
        return self._folder / name


def _digest(key: str, rest: bytes) -> bytes:
    return hashlib.sha256(key.encode() + rest).hexdigest().encode()
