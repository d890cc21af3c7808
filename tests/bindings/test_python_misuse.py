"""Wrong arguments and many threads give Python's ordinary errors, or right results."""

import contextlib
import inspect
import itertools
import pickle
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed448, rsa, utils


@pytest.fixture(scope="module")
def keys(ours):
    return {
        "rsa": ours.rsa.generate_private_key(65537, 2048),
        "p256": ours.ec.generate_private_key(ours.ec.SECP256R1()),
        "p521": ours.ec.generate_private_key(ours.ec.SECP521R1()),
        "x25519": ours.x25519.X25519PrivateKey.generate(),
        "ed25519": ours.ed25519.Ed25519PrivateKey.generate(),
        "mlkem": ours.mlkem.MLKEM768PrivateKey.generate(),
        "mldsa": ours.mldsa.MLDSA87PrivateKey.generate(),
    }


def signers(ours, keys):
    """Each key that signs, with the arguments after the message."""
    hash = ours.hashes.SHA256()
    schemes = {
        "rsa": (ours.padding.PKCS1v15(), hash),
        "p521": (ours.ec.ECDSA(hash),),
        "ed25519": (),
        "mldsa": (),
    }
    return [(keys[name], scheme) for name, scheme in schemes.items()]


def test_every_method_with_every_kind_of_argument(ours, keys):
    hash, names, files = ours.hashes.SHA256(), ours.padding, ours.serialization
    every_key = [*keys.values(), *(key.public_key() for key in keys.values())]
    arguments = [
        *(None, "text", -1, 2**80, 1.5, [], b"", bytes(32), bytes(64), bytearray(256), bytes(9000)),
        *(memoryview(bytes(64))[::2], hash, ours.utils.Prehashed(hash), ours.hashes.HashAlgorithm),
        *(names.PKCS1v15(), names.PSS(names.MGF1(hash), 2**30), names.OAEP(names.MGF1(hash), hash, b"")),
        *(ours.ec.ECDSA(hash), ours.ec.ECDH(), ours.ec.SECP384R1(), files.NoEncryption()),
        *(*files.Encoding, *files.PrivateFormat, *files.PublicFormat, *every_key),
    ]
    ordinary = TypeError, ValueError, BufferError, *vars(ours.exceptions).values()
    ordinary = tuple(kind for kind in ordinary if isinstance(kind, type))
    functions = [files.load_pem_private_key, files.load_der_public_key, ours.ec.derive_private_key]
    functions += [ours.utils.decode_dss_signature, ours.utils.encode_dss_signature]
    functions += [getattr(key, name) for key in every_key for name in dir(key) if not name.startswith("_")]
    chance, refusals = random.Random(1), 0
    for function in filter(callable, functions):
        count = len(inspect.signature(function).parameters)
        for _ in range(400 if count else 0):
            try:
                function(*chance.choices(arguments, k=count))
            except ordinary:
                refusals += 1
    assert refusals > 10_000


def test_wrong_lengths(ours, keys):
    for key, scheme in signers(ours, keys):
        signature = key.sign(b"message", *scheme)
        for wrong in (b"", signature[:-1], signature + b"\0", signature * 4):
            with pytest.raises(ours.exceptions.InvalidSignature):
                key.public_key().verify(wrong, b"message", *scheme)
    takers = [keys["mlkem"].decapsulate, keys["mlkem"].from_seed_bytes, keys["mldsa"].from_seed_bytes]
    takers += [keys[name].from_private_bytes for name in ("x25519", "ed25519")]
    takers += [keys[name].public_key().from_public_bytes for name in ("x25519", "ed25519", "mlkem", "mldsa")]
    for taker, length in itertools.product(takers, (0, 31, 33, 1089, 10_000)):
        with pytest.raises(ValueError, match="wrong length"):
            taker(bytes(length))
    with pytest.raises(ValueError, match="context"):
        keys["mldsa"].sign(b"", bytes(256))
    with pytest.raises(ValueError, match="digest"):
        keys["p256"].sign(bytes(31), ours.ec.ECDSA(ours.utils.Prehashed(ours.hashes.SHA256())))
    for bits in (-1, 1024, 2**20, 2**70):
        with pytest.raises(ValueError, match="from 2048 to 8192"):
            ours.rsa.generate_private_key(65537, bits)


def test_wrong_keys(ours, keys):
    with pytest.raises(ValueError, match="same curve"):
        keys["p256"].exchange(ours.ec.ECDH(), keys["p521"].public_key())
    for peer in (keys["ed25519"].public_key(), keys["x25519"], bytes(32)):
        with pytest.raises(TypeError, match="X25519PublicKey"):
            keys["x25519"].exchange(peer)
    with pytest.raises(ValueError, match="order"):
        keys["x25519"].exchange(ours.x25519.X25519PublicKey.from_public_bytes(bytes(32)))
    with pytest.raises(ValueError, match="point"):
        ours.ec.EllipticCurvePublicNumbers(1, 2, ours.ec.SECP256R1()).public_key()
    with pytest.raises(ValueError, match="range"):
        ours.mlkem.MLKEM768PublicKey.from_public_bytes(b"\xff" * 1184)
    with pytest.raises(TypeError, match="pickled"):
        pickle.dumps(keys["ed25519"])


def test_key_files_that_are_refused(ours):
    def load(key, password=None):
        lock = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
        file = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)
        return ours.serialization.load_pem_private_key(file, None)

    with pytest.raises(ours.exceptions.UnsupportedAlgorithm, match="secp256k1"):
        load(ec.generate_private_key(ec.SECP256K1()))
    with pytest.raises(ours.exceptions.UnsupportedAlgorithm):
        load(ed448.Ed448PrivateKey.generate())
    with pytest.raises(ValueError, match="2048"):
        load(rsa.generate_private_key(65537, 1024))
    with pytest.raises(ValueError, match="encrypted"):
        load(ec.generate_private_key(ec.SECP256R1()), b"password")


def test_the_signature_parser_agrees_with_pyca_on_damaged_input(ours):
    def outcome(decode, data):
        with contextlib.suppress(ValueError):
            return decode(data)

    chance = random.Random(2)
    for _ in range(20_000):
        data = bytearray(utils.encode_dss_signature(chance.getrandbits(521), chance.getrandbits(9)))
        place = chance.choice([*range(7), -5, -4, -3, -2, -1])
        data[place : place + chance.randrange(2)] = chance.randbytes(chance.randrange(2))
        data = bytes(data)
        assert outcome(ours.utils.decode_dss_signature, data) == outcome(utils.decode_dss_signature, data)


def test_threads_share_keys(ours, keys):
    def work(number):
        message = bytearray(number.to_bytes(4))
        for key, scheme in signers(ours, keys):
            key.public_key().verify(key.sign(message, *scheme), memoryview(message), *scheme)
        shared, ciphertext = keys["mlkem"].public_key().encapsulate()
        return keys["mlkem"].decapsulate(ciphertext) == shared

    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(work, range(100)))


def test_the_gil_is_released(keys):
    """Python never takes the GIL from this thread here, so the other runs only if signing lets go of it."""
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        ran_meanwhile = any(keys["ed25519"].sign(bytes(2**20)) and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert ran_meanwhile


@pytest.mark.parametrize("kilobytes", range(64, 257, 8))
def test_a_small_thread_gets_an_error_or_the_result(ours, keys, kilobytes):
    def work():
        for key, scheme in signers(ours, keys):
            key.public_key().verify(key.sign(b"", *scheme), b"", *scheme)

    before = threading.stack_size(kilobytes * 1024)
    try:
        with ThreadPoolExecutor(1) as pool:
            outcome = pool.submit(work)
    finally:
        threading.stack_size(before)
    with contextlib.suppress(*[RecursionError] * (kilobytes < 256)):
        assert outcome.result() is None
