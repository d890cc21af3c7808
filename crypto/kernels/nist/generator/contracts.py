"""The contract of each kind of kernel. It is printed above the kernel, for a modulus $m of $n limbs."""

from string import Template

# The path is the same from the generator's folder and from those of crypto/tuned.
PREAMBLE = "/*@\nfrom ....kernels.nist.specification import *\n*/"

_UNARY = """
def $name(z: Out[u64, $n], x: In[u64, $n]):
    may_alias(z, x)
    requires(is_reduced($m, x))
    ensures(is_result($m, z, [{}]))
"""
_BINARY = """
def $name(z: Out[u64, $n], x: In[u64, $n], y: In[u64, $n]):
    may_alias(z, x, y)
    requires(is_reduced($m, x) and is_reduced($m, y))
    ensures(is_result($m, z, [{}]))
"""
_CONTRACTS = {
    "multiply": _BINARY.format("product($m, int(x), int(y))"),
    "square": _UNARY.format("product($m, int(x), int(x))"),
    "add": _BINARY.format("int(x) + int(y)"),
    "subtract": _BINARY.format("int(x) - int(y)"),
    "subtract_twice": _BINARY.format("int(x) - 2 * int(y)"),
    "three_halves": _UNARY.format("three_halves($m, int(x))"),
    "double_point": """
def $name(p: InOut[u64, 3 * $n]):
    requires(is_reduced($m, p))
    ensures(is_result($m, p, doubled($m, elements($m, old(p)))))
""",
    "add_affine": """
def $name(p: InOut[u64, 3 * $n], q: In[u64, 2 * $n]):
    requires(is_reduced($m, p) and is_reduced($m, q))
    ensures(is_result($m, p, added_affine($m, elements($m, old(p)), elements($m, q))))
""",
    "look_up": """
def $name(point: Out[u64, 2 * $n], table: In[u64, 2 * $n * count], count: Public[u64], index: u64):
    requires(16 <= count <= 64 and count in (16, 32, 64) and index < count)
    ensures(all(point[j] == table[j :: 2 * $n][index] for j in range(2 * $n)))
""",
}


def contract_of(kind: str, name: str, modulus: str, limbs: int) -> str:
    return Template(_CONTRACTS[kind]).substitute(name=name, m=modulus, n=limbs).strip()
