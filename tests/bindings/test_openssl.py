"""The provider under OpenSSL's command, against the default provider alone."""

import base64
import hashlib
import subprocess

import pytest
from support.library import built, run
from support.openssl import OpenSSL, newer_openssl

MESSAGE = b"attack at dawn"
KEYS = {
    "RSA": "RSA",
    **{curve: f"EC -pkeyopt group:{curve}" for curve in ("P-256", "P-384", "P-521")},
    "X25519": "X25519",
    "Ed25519": "ED25519",
}
MLKEM = ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"]
MLDSA = ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"]
PSS = "-pkeyopt rsa_padding_mode:pss"


@pytest.fixture(scope="session")
def module():
    return built("native") / "burnish/burnish.so"


@pytest.fixture(params=["system", "newer"])
def program(request):
    return "openssl" if request.param == "system" else newer_openssl()


@pytest.fixture
def ours(program, module, tmp_path):
    (tmp_path / "message").write_bytes(MESSAGE)
    return OpenSSL(program, tmp_path, module)


@pytest.fixture
def theirs(program, tmp_path):
    return OpenSSL(program, tmp_path)


@pytest.fixture
def newer(tmp_path):
    return OpenSSL(newer_openssl(), tmp_path)


@pytest.fixture
def ours_in_newer(module, tmp_path):
    return OpenSSL(newer_openssl(), tmp_path, module)


def make_key(openssl, algorithm, name="key"):
    openssl(f"genpkey -algorithm {KEYS.get(algorithm, algorithm)} -out {name}")
    openssl(f"pkey -in {name} -pubout -out {name}.pub")


def damage(path):
    content = path.read_bytes()
    path.write_bytes(content[:-5] + bytes([content[-5] ^ 1]) + content[-4:])


def sign_both_ways(ours, theirs, options, source="message"):
    """Each verifies the other's signature. Ours refuses that once it is damaged. Gives the library's work."""
    verify = f"pkeyutl -verify -pubin -inkey key.pub -in {source} -sigfile signature {options}"
    for signer, verifier in (ours, theirs), (theirs, ours):
        signer(f"pkeyutl -sign -inkey key -in {source} -out signature {options}")
        verifier(verify)
    damage(ours.folder / "signature")
    assert "Verification Failure" in ours.refuses(verify)
    return ours.work()


def signing_with(name):
    return [f"sign {name}", f"verify {name}", f"verify {name}"]


def test_it_exports_one_symbol_and_links_no_openssl(module):
    assert run("nm", "--dynamic", "--defined-only", "-j", module).split() == [b"OSSL_provider_init"]
    assert b"libcrypto" not in run("readelf", "--dynamic", module)


def test_it_is_installed_and_loads_from_there_by_name(tmp_path):
    run("cmake", "--install", built("native"), "--prefix", tmp_path)
    (installed,) = tmp_path.glob("**/ossl-modules/burnish.so")
    listing = run(
        "openssl", "list", "-provider-path", installed.parent, "-provider", "burnish", "-kem-algorithms"
    )
    assert b"X25519MLKEM768 @ burnish" in listing


def test_without_the_default_provider_it_says_what_is_missing(theirs, module):
    alone = f"-provider-path {module.parent} -provider burnish -provider base"
    assert b"PRIVATE KEY" in theirs(f"genpkey {alone} -algorithm ED25519")
    assert "the default provider must be active" in theirs.refuses(f"genpkey {alone} -algorithm RSA")


@pytest.mark.parametrize("algorithm", KEYS)
def test_generated_keys_are_sound_and_written_as_by_the_default_provider(ours, theirs, algorithm):
    make_key(ours, algorithm)
    assert ours.work() == [f"generate {algorithm}"]
    assert b"Key is valid" in theirs("pkey -in key -check -noout")
    assert theirs("pkey -in key") == (ours.folder / "key").read_bytes()
    assert theirs("pkey -in key -text_pub -pubout") == ours("pkey -in key -text_pub -pubout")


def test_rsa_signatures(ours, theirs):
    make_key(theirs, "RSA -pkeyopt bits:2056")
    salts = [
        f"-digest sha256 {PSS} -pkeyopt rsa_pss_saltlen:{salt}" for salt in ("digest", "max", "auto", 0, 99)
    ]
    for options in (
        *(f"-digest sha{bits}" for bits in (224, 256, 384, 512)),
        f"-digest sha512 {PSS}",
        *salts,
    ):
        assert sign_both_ways(ours, theirs, f"-rawin {options}") == signing_with("RSA")
    assert sign_both_ways(ours, theirs, "") == signing_with("RSA")
    (ours.folder / "digest").write_bytes(hashlib.sha256(MESSAGE).digest())
    assert sign_both_ways(ours, theirs, "-pkeyopt digest:sha256", "digest") == signing_with("RSA")


def test_pss_refuses_a_salt_of_another_length(ours, theirs):
    make_key(theirs, "RSA")
    common = f"-inkey key -in message -rawin -digest sha256 {PSS} -pkeyopt rsa_pss_saltlen"
    theirs(f"pkeyutl -sign -out signature {common}:20")
    for salt in ("digest", "max", 21):
        ours.refuses(f"pkeyutl -verify -sigfile signature {common}:{salt}")
    ours(f"pkeyutl -verify -sigfile signature {common}:auto")
    assert ours.work() == 4 * ["verify RSA"]
    ours.refuses(f"pkeyutl -sign {common}:223")


@pytest.mark.parametrize("curve", ["P-256", "P-384", "P-521"])
def test_ecdsa_signatures(ours, theirs, curve):
    make_key(theirs, curve)
    for options in ("-rawin -digest sha256", "-rawin -digest sha512", "-rawin -digest sha3-384", ""):
        assert sign_both_ways(ours, theirs, options) == signing_with(curve)


def test_ed25519_signatures(ours, theirs):
    make_key(theirs, "Ed25519")
    assert sign_both_ways(ours, theirs, "-rawin") == signing_with("Ed25519")


@pytest.mark.parametrize("algorithm", MLDSA)
def test_mldsa_signatures(ours, newer, algorithm):
    make_key(ours, algorithm)
    assert ours.work() == [f"generate {algorithm}"]
    for options in ("", "-pkeyopt context-string:here"):
        assert sign_both_ways(ours, newer, f"-rawin {options}") == signing_with(algorithm)


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("Ed25519", "instance:Ed25519ph"),
        ("Ed25519", "instance:Ed25519ph context-string:here"),
        ("Ed25519", "instance:Ed25519ctx context-string:here"),
        ("P-256", "nonce-type:1"),
        ("P-521", "nonce-type:1"),
        ("ML-DSA-44", "deterministic:1 context-string:here"),
        ("ML-DSA-65", "deterministic:1 message-encoding:0"),
        ("ML-DSA-65", "deterministic:1 mu:1"),
        ("ML-DSA-87", f"hextest-entropy:{32 * 'ab'}"),
    ],
)
def test_deterministic_signatures_are_those_of_the_default_provider(ours_in_newer, newer, algorithm, options):
    make_key(newer, algorithm)
    (newer.folder / "message").write_bytes(bytes(range(64)))
    line = "pkeyutl -sign -inkey key -in message -rawin -pkeyopt " + options.replace(" ", " -pkeyopt ")
    assert ours_in_newer(line) == newer(line)
    assert ours_in_newer.work() == [f"sign {algorithm}"]


@pytest.mark.parametrize("algorithm", ["X25519", "P-256", "P-384", "P-521"])
def test_key_exchange(ours, theirs, algorithm):
    make_key(ours, algorithm)
    make_key(theirs, algorithm, "peer")
    assert ours("pkeyutl -derive -inkey key -peerkey peer.pub") == theirs(
        "pkeyutl -derive -inkey peer -peerkey key.pub"
    )
    assert ours.work() == [f"generate {algorithm}", f"derive {algorithm}"]


@pytest.mark.parametrize("algorithm", MLKEM)
def test_mlkem(ours_in_newer, newer, algorithm):
    make_key(ours_in_newer, algorithm)
    encapsulate = "pkeyutl -encap -pubin -inkey key.pub -out ciphertext -secret sent"
    for sender, receiver in (ours_in_newer, newer), (newer, ours_in_newer):
        sender(encapsulate)
        assert receiver("pkeyutl -decap -inkey key -in ciphertext") == (newer.folder / "sent").read_bytes()
    assert ours_in_newer.work() == [
        f"{step} {algorithm}" for step in ("generate", "encapsulate", "decapsulate")
    ]

    ciphertexts = set()
    for sender in ours_in_newer, newer:
        sender(f"{encapsulate} -pkeyopt hexikme:{32 * '07'}")
        ciphertexts.add((newer.folder / "ciphertext").read_bytes())
    assert len(ciphertexts) == 1
    assert "wrong length" in ours_in_newer.refuses("pkeyutl -decap -inkey key -in sent")


@pytest.mark.parametrize("algorithm", MLKEM + MLDSA)
def test_post_quantum_key_files(ours, newer, algorithm):
    seed = f"-pkeyopt hexseed:{(64 if algorithm in MLKEM else 32) * '5a'}"
    ours(f"genpkey -algorithm {algorithm} {seed} -out ours")
    newer(f"genpkey -algorithm {algorithm} {seed} -out theirs")
    assert newer("pkey -in ours") == newer("pkey -in theirs")
    public = newer("pkey -in theirs -pubout")
    for form in ("seed-only", "priv-only", "seed-priv"):
        newer(f"pkey -in theirs -provparam {algorithm[:6].lower()}.output_formats={form} -out form")
        assert ours("pkey -in form -pubout") == public
    assert ours("pkey -pubin -outform DER", input=public) == newer("pkey -pubin -outform DER", input=public)
    ours("pkcs8 -topk8 -in ours -passout pass:secret -out locked")
    assert ours("pkey -in locked -passin pass:secret -pubout") == public
    assert "seed has the wrong length" in ours.refuses(f"genpkey -algorithm {algorithm} {seed}5a")


def test_a_key_that_was_to_be_encrypted_is_never_written_in_the_clear(module, tmp_path):
    ours = OpenSSL("openssl", tmp_path, module)
    line = "genpkey -algorithm ML-DSA-44 -aes256 -pass pass:secret"
    if b"ML-DSA" in OpenSSL("openssl", tmp_path)("list -key-managers"):
        assert b"ENCRYPTED PRIVATE KEY" in ours(line)
    else:
        assert "BEGIN PRIVATE KEY" not in ours.refuses(line)


@pytest.mark.parametrize("algorithm", [*(name for name in KEYS if name != "X25519"), "ML-DSA-65"])
def test_certificates(ours, newer, algorithm):
    make_key(newer, algorithm)
    for signer, verifier in (ours, newer), (newer, ours):
        signer("req -x509 -key key -subj /CN=test -out certificate")
        verifier("verify -check_ss_sig -trusted certificate certificate")
    assert {f"sign {algorithm}", f"verify {algorithm}"} == set(ours.work())


@pytest.mark.parametrize(
    "algorithm",
    [
        "RSA -pkeyopt bits:1024",
        "RSA -pkeyopt primes:3",
        f"RSA -pkeyopt rsa_keygen_pubexp:{2**300 + 157}",
        "RSA-PSS",
        "EC -pkeyopt group:secp256k1",
        "EC -pkeyopt group:brainpoolP512r1",
        "EC -pkeyopt group:P-224",
    ],
)
def test_other_keys_still_sign(ours, theirs, algorithm):
    make_key(ours, algorithm)
    assert "sign" not in " ".join(sign_both_ways(ours, theirs, "-rawin -digest sha256"))


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("RSA", "-digest sha1"),
        ("RSA", "-digest sha3-256"),
        ("RSA", "-digest sha512-256"),
        ("RSA", f"-digest sha256 {PSS} -pkeyopt rsa_mgf1_md:sha384"),
        ("RSA", "-digest sha256 -pkeyopt rsa_padding_mode:x931"),
        ("P-256", "-digest sha1"),
    ],
)
def test_other_hashes_and_paddings_still_sign(ours, theirs, algorithm, options):
    make_key(theirs, algorithm)
    assert sign_both_ways(ours, theirs, f"-rawin {options}") == []


def test_rsa_still_encrypts_and_recovers(ours, theirs):
    make_key(ours, "RSA")
    for padding in ("oaep", "pkcs1"):
        options = f"-inkey key -pkeyopt rsa_padding_mode:{padding}"
        assert (
            ours(f"pkeyutl -decrypt {options}", input=ours(f"pkeyutl -encrypt -in message {options}"))
            == MESSAGE
        )
    theirs("pkeyutl -sign -inkey key -in message -out signature")
    assert ours("pkeyutl -verifyrecover -inkey key -in signature") == MESSAGE


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("EC -pkeyopt group:secp256k1", ""),
        ("P-256", "-pkeyopt kdf-type:X963KDF -pkeyopt kdf-digest:sha256 -pkeyopt kdf-outlen:80"),
    ],
)
def test_other_exchanges_still_agree(ours, theirs, algorithm, options):
    make_key(theirs, algorithm)
    make_key(theirs, algorithm, "peer")
    line = f"pkeyutl -derive -inkey key -peerkey peer.pub {options}"
    assert ours(line) == theirs(line)
    assert ours.work() == []


def test_settings_of_ec_generation_are_kept(ours, theirs):
    make_key(ours, "EC -pkeyopt group:P-256 -pkeyopt encoding:explicit")
    assert b"Generator" in theirs("pkey -in key -text -noout")
    ours("ecparam -name secp384r1 -out parameters")
    ours("genpkey -paramfile parameters -out key")
    assert b"P-384" in theirs("pkey -in key -text -noout")
    assert ours.work() == ["generate P-384"]


def test_a_derived_x25519_key_is_that_of_the_default_provider(ours_in_newer, newer):
    line = f"genpkey -algorithm X25519 -pkeyopt hexdhkem-ikm:{32 * '11'}"
    assert ours_in_newer(line) == newer(line)


def test_wrong_peers_are_refused(ours, theirs):
    for algorithm in ("X25519", "Ed25519", "P-256", "P-384"):
        make_key(theirs, algorithm, algorithm)
    for own, peer in ("X25519", "Ed25519"), ("X25519", "P-256"), ("P-256", "P-384"), ("P-256", "X25519"):
        ours.refuses(f"pkeyutl -derive -inkey {own} -peerkey {peer}.pub")
    (ours.folder / "zero").write_bytes(base64.b64decode("MCowBQYDK2VuAyEA") + bytes(32))
    assert "low order" in ours.refuses("pkeyutl -derive -inkey X25519 -peerkey zero -peerform DER").replace(
        "-", " "
    )
    assert ours.work() == []


def test_a_trace_that_cannot_be_written_gives_a_warning(ours):
    (ours.folder / "trace").mkdir()
    command = [ours.program, "list", "-providers"]
    done = subprocess.run(command, env=ours.environment, capture_output=True, check=True)
    assert b"Burnish" in done.stdout
    assert b"the trace cannot be written" in done.stderr
