"""A malformed key or a wrong length is a ValueError, and a wrong kind of object a TypeError."""


class InvalidSignature(Exception):  # noqa: N818
    """The signature is not valid, for whatever reason."""


class UnsupportedAlgorithm(Exception):  # noqa: N818
    """A hash, padding, curve or kind of key that the library does not have."""
