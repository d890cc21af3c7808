"""What one analysis has found."""

from __future__ import annotations

from dataclasses import dataclass

from burnish.binary import Image
from burnish.errors import Location, UnsupportedError
from burnish.prove.timing.state import STRAY
from burnish.prove.timing.words import Word


@dataclass(frozen=True, slots=True)
class Leak:
    """An instruction whose timing the analysis cannot keep apart from the secrets."""

    address: int
    what: str
    image: Image

    @property
    def location(self) -> Location:
        return self.image.location_of(self.address)


class ObstacleError(UnsupportedError):
    """Most are never shown, and line tables are slow to read, so it is located only when it is reported."""

    def __init__(self, what: str, address: int) -> None:
        super().__init__(what)
        self.address = address


class OverwriteError(ObstacleError):
    """A store seems to have hit more of the frame than it was meant for."""


class Findings:
    def __init__(self, image: Image) -> None:
        self._image = image
        self.leaks: dict[int, Leak] = {}
        # The first thing that could not be followed.
        self.obstacle: UnsupportedError | None = None
        # Whether a loop has been summarised, and whether something was found before that.
        self.has_widened = False
        self.is_final = False

    @property
    def is_clean(self) -> bool:
        return not self.leaks and self.obstacle is None

    def require_public(self, word: Word, subject: str, address: int) -> None:
        if not word.secret or address in self.leaks:
            return
        if word.source == STRAY:
            self.give_up(OverwriteError(f"{subject} may depend on a secret, through {STRAY}", address))
        else:
            self.leaks[address] = Leak(
                address, f"{subject} depends on a secret, from {word.source}", self._image
            )
            self.is_final |= not self.has_widened

    def give_up(self, obstacle: UnsupportedError) -> None:
        self.obstacle = self.obstacle or obstacle
        self.is_final |= not self.has_widened
