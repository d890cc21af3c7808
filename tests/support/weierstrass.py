"""P-256, P-384 and P-521 in plain integers. The parameters come from `openssl`, and not from the library."""

import functools
import hmac
import itertools
import re
from typing import NamedTuple

import pytest
from support.library import run

SIZES = (256, 384, 521)
every_curve = pytest.mark.parametrize("bits", SIZES)
OPENSSL_NAMES = {256: "prime256v1", 384: "secp384r1", 521: "secp521r1"}
# The flags of the driver's nist_sign and nist_verify.
IS_DIGEST, DETERMINISTIC, BY_HASH = 1, 2, 4
DER, PEM, SEC1_DER, SEC1_PEM = 1, 2, 7, 8


class Curve(NamedTuple):
    """A point is (x, y), or None at infinity."""

    bits: int
    p: int
    n: int
    b: int
    base: tuple[int, int]

    @property
    def size(self):
        return (self.bits + 7) // 8

    @property
    def limbs(self):
        return (self.bits + 63) // 64

    @property
    def radix(self):
        """The library holds a field element times this."""
        return 1 if self.bits == 521 else 2**self.bits

    def add(self, first, second):
        if first is None or second is None:
            return first or second
        (x1, y1), (x2, y2) = first, second
        if x1 == x2 and y1 != y2:
            return None
        rise, run = (3 * (x1 * x1 - 1), 2 * y1) if x1 == x2 else (y2 - y1, x2 - x1)
        slope = rise * pow(run, -1, self.p) % self.p
        x3 = (slope * slope - x1 - x2) % self.p
        return x3, (slope * (x1 - x3) - y1) % self.p

    def times(self, k, point):
        product = None
        for bit in f"{k % self.n:b}":
            product = self.add(product, product)
            product = self.add(product, point) if bit == "1" else product
        return product

    def multiples(self, point, step, count):
        """point, point + step, and so on."""
        return list(itertools.accumulate([point, *[step] * (count - 1)], self.add))

    def negated(self, point):
        return point[0], self.p - point[1]

    def lifted(self, x):
        """A point with this x, if there is one."""
        square = (x**3 - 3 * x + self.b) % self.p
        y = pow(square, (self.p + 1) // 4, self.p)
        return (x, y) if y * y % self.p == square else None

    def bytes_of(self, *numbers):
        return b"".join(number.to_bytes(self.size) for number in numbers)

    def limbs_of(self, *numbers):
        return [number.to_bytes(8 * self.limbs, "little") for number in numbers]

    def encoded(self, point):
        return b"\4" + self.bytes_of(*point)

    def leading_bits(self, string):
        return int.from_bytes(string) >> max(0, 8 * len(string) - self.bits)

    def signature(self, d, k, digest):
        r = self.times(k, self.base)[0] % self.n
        return self.bytes_of(r, (self.leading_bits(digest) + r * d) * pow(k, -1, self.n) % self.n)

    def deterministic_nonces(self, d, digest, hash_name):
        """RFC 6979, section 3.2."""
        seed = self.bytes_of(d, self.leading_bits(digest) % self.n)
        key, value = bytes(len(digest)), b"\1" * len(digest)
        for separator in (b"\0", b"\1"):
            key = hmac.digest(key, value + separator + seed, hash_name)
            value = hmac.digest(key, value, hash_name)
        while True:
            stream = b""
            while len(stream) < self.size:
                stream += (value := hmac.digest(key, value, hash_name))
            yield self.leading_bits(stream)
            key = hmac.digest(key, value + b"\0", hash_name)
            value = hmac.digest(key, value, hash_name)


@functools.cache
def curve_of(bits):
    text = run("openssl", "ecparam", "-name", OPENSSL_NAMES[bits], "-param_enc", "explicit", "-text").decode()
    p, n, b, base = (
        bytes.fromhex(re.search(rf"^{title}.*\n((?: +.*\n)+)", text, re.MULTILINE)[1].replace(":", ""))
        for title in ("Prime", "Order", "B:", "Generator")
    )
    half = len(base) // 2
    p, n, b, x, y = map(int.from_bytes, (p, n, b, base[1 : 1 + half], base[1 + half :]))
    return Curve(bits, p, n, b, (x, y))


def written(driver, *request):
    """What a call that writes a file or a DER signature has put in its buffer."""
    reply = driver.ask(*request)
    assert reply.status == "OK"
    return reply.outputs[0][: reply.number]
