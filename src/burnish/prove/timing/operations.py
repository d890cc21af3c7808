"""Each operation of the term graph, on words. Every instruction's secrecy flow follows from these."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from math import gcd

from burnish.prove.timing.words import (
    FRAME,
    Field,
    Kind,
    Region,
    Word,
    at_offsets,
    constant,
    cut,
    join,
    number,
    pack,
    plain,
    pointer,
    varying_bits,
)
from burnish.term import Op, Term, Value, bounds

# Offsets into the frame are reckoned from a multiple of this.
FRAME_ALIGNMENT = 128
# An address this close to its region has not wrapped around the address space.
_FRAME_REACH, _PAGE = 1 << 24, 1 << 12
_ANYWHERE = (Kind.ADDRESS_BITS, Kind.ARGUMENT, Kind.SAVED)
_SIGNING = {
    "sign": (Kind.RETURN, Kind.SIGNED_RETURN),
    "authenticate": (Kind.SIGNED_RETURN, Kind.RETURN),
}


def word_of(value: Value, known: Mapping[Term, Word]) -> Word:
    return constant(value) if isinstance(value, int) else known[value]


def is_near(word: Word, value: Value) -> bool:
    """Whether the value is exactly its region's address plus its offset, with no wrap-around."""
    region = word.region
    lowest, highest = bounds(value)
    if region is None or region.kind in _ANYWHERE or lowest < 0 or highest >> word.wrap:
        return False
    below = _FRAME_REACH if region == FRAME else _PAGE
    return word.low >= -below and word.high < 1 << (word.wrap // 2)


class Operations:
    def __init__(self) -> None:
        # The results so far hold only for stack pointers that agree modulo this.
        self.frame_alignment_used = 1
        # How often that has been relied on. Such a result must not be kept for another analysis.
        self.alignment_uses = 0

    def evaluate(self, term: Term, known: Mapping[Term, Word]) -> Word:
        """The word for a term whose arguments are known."""
        args = [constant(arg) if isinstance(arg, int) else known[arg] for arg in term.args]
        if term.op is Op.SUM:
            return _sum(term, args)
        if term.op is Op.PACK:
            return _pack(term, args)
        if term.op is Op.SELECT:
            return _select(term, *args)
        if any(arg.wrap for arg in args):
            result = self._on_address(term, args)
            if result is not None:
                return result
            args = [plain(arg, *bounds(value)) for arg, value in zip(args, term.args, strict=True)]
        return _ON_NUMBERS[term.op](term, args)

    def _on_address(self, term: Term, args: Sequence[Word]) -> Word | None:
        if term.op is Op.SLICE:
            return self._slice_address(args[0], *term.detail)
        if term.op is Op.APPLY:
            return _sign(term.detail.name, args[0])
        if term.op is Op.IS_ZERO:
            # Not so for a buffer, which C code may take as null.
            is_local = args[0].region == FRAME and is_near(args[0], term.args[0])
            return constant(0) if is_local and args[0].low > -_FRAME_REACH else None
        if term.op in (Op.AND, Op.OR):
            address, other = args if args[0].wrap else reversed(args)
            if not other.wrap and term.lowest >= 0 and term.highest >> address.wrap == 0:
                combine = self._align if term.op is Op.AND else self._fill_low_bits
                return combine(address, other)
        return None

    def _slice_address(self, address: Word, start: int, width: int | None) -> Word | None:
        if width is None or start + width > address.wrap:
            return None
        if self._is_aligned(address, 1 << (start + width)):
            address = address._replace(bases=frozenset())
        return cut(address, start, width)

    def _align(self, address: Word, mask: Word) -> Word | None:
        """An `and` that rounds an address down."""
        unit = (1 << address.wrap) - mask.low
        if mask.exact is None or not 0 < unit <= _PAGE or unit.bit_count() != 1:
            return None
        if not self._is_aligned(address, unit):
            return at_offsets(address, address.low - unit + 1, address.high, 1)
        return at_offsets(address, address.low & -unit, address.high & -unit, unit)

    def _fill_low_bits(self, address: Word, bits: Word) -> Word | None:
        """An `or` into bits that alignment leaves zero, which is how compilers like to add."""
        unit = 1 << bits.high.bit_length()
        if bits.low < 0 or bits.secret or not self._is_aligned(address, unit):
            return None
        if (address.low | varying_bits(*address[:3])) & (bits.low | varying_bits(*bits[:3])):
            return None
        stride = gcd(address.stride, bits.stride)
        return at_offsets(address, address.low + bits.low, address.high + bits.high, stride)

    def _is_aligned(self, address: Word, unit: int) -> bool:
        """Whether the base is a multiple of the unit."""
        if address.region != FRAME or unit > FRAME_ALIGNMENT:
            return False
        self.frame_alignment_used = max(self.frame_alignment_used, unit)
        self.alignment_uses += 1
        return True


def _carried(secret: int) -> int:
    """Every bit from the lowest secret one up."""
    return -(secret & -secret)


def _sum(term: Term, args: Sequence[Word]) -> Word:
    offset, coefficients = term.detail
    low = high = offset
    stride = secret = wrap = 0
    for coefficient, arg in zip(coefficients, args, strict=True):
        low += coefficient * (arg.low if coefficient > 0 else arg.high)
        high += coefficient * (arg.high if coefficient > 0 else arg.low)
        stride = gcd(stride, coefficient * arg.stride)
        secret |= arg.secret * (coefficient & -coefficient)
        wrap |= arg.wrap
    if wrap or not _is_free_of_carries(term):
        secret = _carried(secret)
    if not wrap:
        return number(low, high, stride, secret, args)

    weights = Counter[Region]()
    for coefficient, arg in zip(coefficients, args, strict=True):
        for region, weight in arg.bases:
            weights[region] += coefficient * weight
    bases = frozenset((region, weight) for region, weight in weights.items() if weight)
    offsets = [arg._replace(bases=frozenset()) for arg in args]
    if not bases and all(is_near(a, value) for a, value in zip(args, term.args, strict=True) if a.wrap):
        return number(low, high, stride, secret, offsets)
    origins = number(term.lowest, term.highest, 1, secret, offsets)
    return at_offsets(origins._replace(wrap=wrap, bases=bases, secret=secret), low, high, stride)


def _is_free_of_carries(term: Term) -> bool:
    """Whether the sum is a shift or a complement."""
    offset, (coefficient, *others) = term.detail
    if others:
        return False
    if coefficient == -1:
        lowest, highest = bounds(term.args[0])
        return bool(offset == -1 or (offset & (offset + 1) == 0 and lowest >= 0 and highest <= offset))
    return bool(offset == 0 and coefficient > 0 and coefficient.bit_count() == 1)


def _pack(term: Term, args: Sequence[Word]) -> Word:
    fixed, offsets = term.detail
    fields, end = [], 0
    for offset, value, arg in zip(offsets, term.args, args, strict=True):
        if fixed and offset > end:
            fields.append(Field(end, offset - end, cut(constant(fixed), end, offset - end)))
        width = bounds(value)[1].bit_length()
        fields.append(Field(offset, width, unsigned(arg, value, width)))
        end = offset + width
    if fixed >> end:
        fields.append(Field(end, fixed.bit_length() - end, constant(fixed >> end)))
    return pack(fields)


def unsigned(word: Word, value: Value, bits: int) -> Word:
    """The word of a value that fits these bits, in the form that registers, memory and fields hold."""
    if word.wrap == bits:
        return cut(word, 0, bits)
    word = plain(word, *bounds(value))
    return cut(word, 0, bits) if word.low < 0 or word.high >> bits or word.secret >> bits else word


def _select(term: Term, condition: Word, if_one: Word, if_zero: Word) -> Word:
    if condition.exact is not None:
        return if_one if condition.exact else if_zero
    either = join(if_one, if_zero, term.lowest, term.highest)
    if not condition.secret:
        return either
    either = plain(either, term.lowest, term.highest)
    return number(either.low, either.high, either.stride, -1, (condition, either))


def _slice(term: Term, args: Sequence[Word]) -> Word:
    (arg,), (start, width) = args, term.detail
    if width is not None:
        return cut(arg, start, width)
    if arg.low >= 0:
        return cut(arg, start, max(1, arg.high.bit_length() - start))
    return number(arg.low >> start, arg.high >> start, 1, arg.secret >> start, args)


def _signed(term: Term, args: Sequence[Word]) -> Word:
    half = 1 << (term.detail - 1)
    (arg,) = args
    moved = cut(Word(arg.low + half, arg.high + half, arg.stride), 0, term.detail)
    secret = arg.secret & (half - 1) | -(arg.secret & half)
    return number(moved.low - half, moved.high - half, moved.stride, secret, args)


def _product(term: Term, args: Sequence[Word]) -> Word:
    left, right = args
    corners = [a * b for a in left[:2] for b in right[:2]]
    stride = gcd(left.stride * right.stride, left.stride * right.low, left.low * right.stride)
    return number(min(corners), max(corners), stride, _carried(left.secret | right.secret), args)


def _bitwise(term: Term, args: Sequence[Word]) -> Word:
    left, right = args
    (left_must, left_may), (right_must, right_may) = _ones(left), _ones(right)
    if term.op is Op.AND:
        must, may = left_must & right_must, left_may & right_may
    elif term.op is Op.OR:
        must, may = left_must | right_must, left_may | right_may
    else:
        open_bits = (left_must ^ left_may) | (right_must ^ right_may)
        must = (left_must ^ right_must) & ~open_bits
        may = must | open_bits
    varying = must ^ may
    secret = (left.secret | right.secret) & varying
    if varying < 0:
        return number(term.lowest, term.highest, 1, secret, args)
    stride = varying & -varying
    if term.op is Op.AND and varying:
        limit = min([may, *(arg.high for arg in args if arg.low >= 0)])
        may = limit - (limit - must) % stride
    return number(must, may, stride, secret, args)


def _ones(word: Word) -> tuple[int, int]:
    """The bits that must be set, and those that may be."""
    varying = varying_bits(word.low, word.high, word.stride)
    return word.low & ~varying, word.low | varying


def _is_zero(term: Term, args: Sequence[Word]) -> Word:
    (arg,) = args
    if arg.exact is not None:
        return constant(int(arg.exact == 0))
    if not arg.low <= 0 <= arg.high or arg.low % arg.stride:
        return constant(0)
    return number(0, 1, 1, -1 if arg.secret else 0, args)


def _quotient(term: Term, args: Sequence[Word]) -> Word:
    (arg,) = args
    return number(arg.low // term.detail, arg.high // term.detail, 1, -1 if arg.secret else 0, args)


def _apply(term: Term, args: Sequence[Word]) -> Word:
    if all(arg.exact is not None for arg in args) and term.detail.name.partition("_")[0] not in _SIGNING:
        return constant(term.detail.compute(*(arg.low for arg in args)))
    return number(term.lowest, term.highest, 1, -1 if any(arg.secret for arg in args) else 0, args)


def _sign(function: str, address: Word) -> Word | None:
    """Pointer authentication of a return address. If the check fails, the return traps."""
    kinds, region = _SIGNING.get(function.partition("_")[0]), address.region
    if kinds is None or region is None or address != pointer(Region(kinds[0], region.key), 0, address.wrap):
        return None
    return pointer(Region(kinds[1], region.key), 0, address.wrap)


_ON_NUMBERS = {
    Op.SLICE: _slice,
    Op.SIGNED: _signed,
    Op.PRODUCT: _product,
    Op.AND: _bitwise,
    Op.OR: _bitwise,
    Op.XOR: _bitwise,
    Op.IS_ZERO: _is_zero,
    Op.QUOTIENT: _quotient,
    Op.APPLY: _apply,
}
