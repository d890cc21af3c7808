"""burnish_crypto both ways against pyca/cryptography. They have one shape, so the same lines drive both."""

import hashlib
from types import SimpleNamespace

import pytest
from cryptography import exceptions
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, mlkem, padding, rsa, utils, x25519

MODULES = [ec, ed25519, exceptions, hashes, mldsa, mlkem, padding, rsa, serialization, utils, x25519]
PYCA = SimpleNamespace(**{module.__name__.rpartition(".")[2]: module for module in MODULES})
CURVES = ["SECP256R1", "SECP384R1", "SECP521R1"]
KEMS = ["MLKEM768", "MLKEM1024"]
DSAS = ["MLDSA44", "MLDSA65", "MLDSA87"]
RAW = ["X25519", "Ed25519", *KEMS, *DSAS]
MESSAGE = b"a message"


@pytest.fixture(params=["from ours", "to ours"])
def sides(request, ours):
    return (ours, PYCA) if request.param == "from ours" else (PYCA, ours)


def raw_class(library, name, half):
    module = name.lower() if "25519" in name else name.rstrip("0123456789").lower()
    return getattr(getattr(library, module), f"{name}{half}Key")


def generate(library, name):
    if name == "RSA":
        return library.rsa.generate_private_key(public_exponent=65537, key_size=2048)
    if name in CURVES:
        return library.ec.generate_private_key(getattr(library.ec, name)())
    return raw_class(library, name, "Private").generate()


def private_file(library, key, encoding="DER", format="PKCS8"):
    names = library.serialization
    return key.private_bytes(
        getattr(names.Encoding, encoding), getattr(names.PrivateFormat, format), names.NoEncryption()
    )


def public_file(library, key, encoding="DER", format="SubjectPublicKeyInfo"):
    names = library.serialization
    return key.public_bytes(getattr(names.Encoding, encoding), getattr(names.PublicFormat, format))


def pair(sides, name):
    """A private key on the first side, and its public key on the second."""
    first, second = sides
    key = generate(first, name)
    return key, second.serialization.load_der_public_key(public_file(first, key.public_key()))


def check_signature(library, public, signature, message, *scheme):
    public.verify(signature, message, *scheme)
    with pytest.raises(library.exceptions.InvalidSignature):
        public.verify(signature, message[::-1], *scheme)


@pytest.mark.parametrize("name", ["RSA", *CURVES, *RAW])
def test_key_files_come_out_the_same(sides, name):
    first, second = sides
    key = generate(first, name)
    for encoding in ("PEM", "DER"):
        for format in ["PKCS8", *(["TraditionalOpenSSL"] if name not in RAW else [])]:
            file = private_file(first, key, encoding, format)
            loaded = getattr(second.serialization, f"load_{encoding.lower()}_private_key")(file, None)
            assert private_file(second, loaded, encoding, format) == file
        for format in ["SubjectPublicKeyInfo", *(["PKCS1"] if name == "RSA" else [])]:
            file = public_file(first, key.public_key(), encoding, format)
            assert public_file(second, loaded.public_key(), encoding, format) == file
            public = getattr(second.serialization, f"load_{encoding.lower()}_public_key")(file)
            assert public == loaded.public_key()
            assert public != generate(second, "X25519").public_key()


@pytest.mark.parametrize("name", RAW)
def test_raw_keys(sides, name):
    first, second = sides
    key = generate(first, name)
    kind = raw_class(second, name, "Private")
    twin = (kind.from_private_bytes if "25519" in name else kind.from_seed_bytes)(key.private_bytes_raw())
    raw = key.public_key().public_bytes_raw()
    assert twin.public_key() == raw_class(second, name, "Public").from_public_bytes(raw)


def rsa_scheme(library, kind, hash):
    algorithm, names = getattr(library.hashes, hash)(), library.padding
    if kind == "PKCS1v15":
        return names.PKCS1v15(), algorithm
    salt = kind if isinstance(kind, int) else getattr(names.PSS, kind)
    return names.PSS(mgf=names.MGF1(algorithm), salt_length=salt), algorithm


def test_rsa_signatures(sides):
    first, second = sides
    key, public = pair(sides, "RSA")
    assert key.key_size == public.key_size == 2048
    numbers = key.private_numbers()
    public_numbers = second.rsa.RSAPublicNumbers(numbers.public_numbers.e, numbers.public_numbers.n)
    assert public_numbers.public_key() == public
    secrets = (getattr(numbers, name) for name in ("p", "q", "d", "dmp1", "dmq1", "iqmp"))
    twin = second.rsa.RSAPrivateNumbers(*secrets, public_numbers).private_key()
    assert private_file(second, twin) == private_file(first, key)
    for hash in ("SHA224", "SHA256", "SHA384", "SHA512"):
        for kind in ("PKCS1v15", "DIGEST_LENGTH", "MAX_LENGTH", 0, 7):
            scheme, algorithm = rsa_scheme(first, kind, hash)
            digest = hashlib.new(hash.lower(), MESSAGE).digest()
            for signature in (
                key.sign(MESSAGE, scheme, algorithm),
                key.sign(digest, scheme, first.utils.Prehashed(algorithm)),
            ):
                check_signature(second, public, signature, MESSAGE, *rsa_scheme(second, kind, hash))
        check_signature(second, public, signature, MESSAGE, *rsa_scheme(second, "AUTO", hash))


def test_pss_with_the_longest_salt_verifies_any_salt(sides):
    first, second = sides
    key, public = pair(sides, "RSA")
    signature = key.sign(MESSAGE, *rsa_scheme(first, 20, "SHA256"))
    check_signature(second, public, signature, MESSAGE, *rsa_scheme(second, "MAX_LENGTH", "SHA256"))


@pytest.mark.parametrize(
    ("hash", "mask", "label"), [("SHA256", "SHA256", None), ("SHA512", "SHA1", b"label")]
)
def test_oaep(sides, hash, mask, label):
    def oaep(library, label):
        names = library.padding
        return names.OAEP(names.MGF1(getattr(library.hashes, mask)()), getattr(library.hashes, hash)(), label)

    first, second = sides
    key, public = pair(sides, "RSA")
    for message in (b"", MESSAGE):
        ciphertext = public.encrypt(message, oaep(second, label))
        assert key.decrypt(ciphertext, oaep(first, label)) == message
    with pytest.raises(ValueError, match=r"Decryption failed|not valid"):
        key.decrypt(ciphertext, oaep(first, b"another"))


@pytest.mark.parametrize("curve", CURVES)
def test_ecdsa_and_ecdh(sides, curve):
    first, second = sides
    key, public = pair(sides, curve)
    for hash in ("SHA224", "SHA256", "SHA384", "SHA512", "SHA3_256"):
        algorithm = getattr(first.hashes, hash)()
        scheme = second.ec.ECDSA(getattr(second.hashes, hash)())
        signature = key.sign(MESSAGE, first.ec.ECDSA(algorithm))
        check_signature(second, public, signature, MESSAGE, scheme)
        numbers = first.utils.decode_dss_signature(signature)
        assert second.utils.encode_dss_signature(*numbers) == signature
        digest = hashlib.new(hash.lower(), MESSAGE).digest()
        signature = key.sign(digest, first.ec.ECDSA(first.utils.Prehashed(algorithm)))
        check_signature(second, public, signature, MESSAGE, scheme)
    peer, peer_public = pair((second, first), curve)
    assert key.exchange(first.ec.ECDH(), peer_public) == peer.exchange(second.ec.ECDH(), public)
    for format in ("CompressedPoint", "UncompressedPoint"):
        point = public_file(first, key.public_key(), "X962", format)
        assert second.ec.EllipticCurvePublicKey.from_encoded_point(public.curve, point) == public


@pytest.mark.parametrize("curve", CURVES)
def test_numbers_and_deterministic_ecdsa(ours, curve):
    def outcome(library):
        key = library.ec.derive_private_key(2**200 + 12345, getattr(library.ec, curve)())
        numbers = key.public_key().public_numbers()
        assert numbers.public_key() == key.public_key()
        assert key.private_numbers().private_key().public_key() == key.public_key()
        signature = key.sign(MESSAGE, library.ec.ECDSA(library.hashes.SHA384(), deterministic_signing=True))
        return numbers.x, numbers.y, key.private_numbers().private_value, key.curve.name, signature

    assert outcome(ours) == outcome(PYCA)


def test_x25519(sides):
    key, public = pair(sides, "X25519")
    peer, peer_public = pair(sides[::-1], "X25519")
    assert key.exchange(peer_public) == peer.exchange(public)


@pytest.mark.parametrize("name", ["Ed25519", *DSAS])
def test_signatures_of_whole_messages(sides, name):
    key, public = pair(sides, name)
    check_signature(sides[1], public, key.sign(MESSAGE), MESSAGE)
    if name in DSAS:
        signature = key.sign(MESSAGE, b"context")
        check_signature(sides[1], public, signature, MESSAGE, b"context")
        summary = hashlib.shake_256(public.public_bytes_raw()).digest(64)
        mu = hashlib.shake_256(summary + b"\0\7context" + MESSAGE).digest(64)
        public.verify_mu(signature, mu)
        public.verify(key.sign_mu(mu), MESSAGE, b"context")


@pytest.mark.parametrize("name", KEMS)
def test_mlkem(sides, name):
    key, public = pair(sides, name)
    shared, ciphertext = public.encapsulate()
    assert key.decapsulate(ciphertext) == shared != key.decapsulate(ciphertext[::-1])


def test_mlkem512_which_pyca_lacks(ours):
    key, public = pair((ours, ours), "MLKEM512")
    shared, ciphertext = public.encapsulate()
    assert (key.decapsulate(ciphertext), len(ciphertext)) == (shared, 768)
