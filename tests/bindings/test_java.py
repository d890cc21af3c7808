"""The jar, used from outside the checkout. Building it runs the tests against the JDK's providers."""

import contextlib
import datetime
import socket
import ssl
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, mlkem, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat, pkcs12
from support.bindings import WARNINGS_ARE_ERRORS, copy_of_checkout, example, made_once
from support.library import run

PROGRAMS = Path(__file__).parent / "java"


def build(folder):
    project = copy_of_checkout(folder) / "bindings/java"
    run("mvn", "--batch-mode", "--quiet", "package", cwd=project, env=WARNINGS_ARE_ERRORS)
    (project / "target/burnish-jca-0.1.0.jar").rename(folder / "burnish.jar")


@pytest.fixture(scope="session")
def jar(tmp_path_factory):
    return made_once(tmp_path_factory, "java-binding", build) / "burnish.jar"


@contextlib.contextmanager
def started(jar, program, *arguments):
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", jar, PROGRAMS / program, *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_maven_ran_every_class_of_tests(jar):
    project = jar.parent / "bindings/java"
    for source in project.glob("src/test/**/*Test.java"):
        suite = ElementTree.parse(
            project / f"target/surefire-reports/TEST-burnish.jca.{source.stem}.xml"
        ).getroot()
        assert int(suite.get("tests")) > 0 == int(suite.get("skipped"))


def test_the_example_runs_with_the_jar_alone(jar, tmp_path):
    (tmp_path / "Example.java").write_text(example("java.md", "java"))
    assert run("java", "-cp", jar, "Example.java", cwd=tmp_path) == b"true\ntrue\n"


def test_mlkem_and_mldsa_both_ways_with_pyca(jar):
    def ask(verb, name, *inputs):
        print(verb, name, *(each.hex() for each in inputs), file=java.stdin, flush=True)
        return [bytes.fromhex(word) for word in java.stdout.readline().split()]

    def keys(module, name):
        """A key from each side, with its two files."""
        private, public = ask("generate", name)
        yield serialization.load_der_private_key(private, None), private, public
        key = getattr(module, f"{name.replace('-', '')}PrivateKey").generate()
        private = key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, serialization.NoEncryption())
        yield key, private, key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)

    with started(jar, "PostQuantum.java") as java:
        for name in ("ML-KEM-768", "ML-KEM-1024"):
            for key, private, public in keys(mlkem, name):
                shared, ciphertext = ask("encapsulate", name, public)
                assert key.decapsulate(ciphertext) == shared
                shared, ciphertext = serialization.load_der_public_key(public).encapsulate()
                assert ask("decapsulate", name, private, ciphertext) == [shared]
        for name in ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87"):
            for key, private, public in keys(mldsa, name):
                key.public_key().verify(*ask("sign", name, private, b"text", b"context"), b"text", b"context")
                signature = key.sign(b"text", b"context")
                assert ask("verify", name, public, b"text", b"context", signature) == [b"\1"]
                assert ask("verify", name, public, b"text", b"another", signature) == [b"\0"]


def self_signed(key):
    name, now = x509.Name.from_rfc4514_string("CN=localhost"), datetime.datetime.now(datetime.UTC)
    day = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    return builder.sign(key, None if isinstance(key, ed25519.Ed25519PrivateKey) else hashes.SHA256())


def test_the_jdks_tls_uses_the_provider(jar, tmp_path):
    keys = {
        "RSASSA-PSS": rsa.generate_private_key(65537, 2048),
        "SHA256withECDSA": ec.generate_private_key(ec.SECP256R1()),
        "Ed25519": ed25519.Ed25519PrivateKey.generate(),
    }
    certificates = {scheme: self_signed(key) for scheme, key in keys.items()}
    lock = serialization.BestAvailableEncryption(b"password")
    for scheme, key in keys.items():
        store = pkcs12.serialize_key_and_certificates(b"server", key, certificates[scheme], None, lock)
        (tmp_path / scheme).write_bytes(store)
    with started(jar, "TlsServer.java", *(tmp_path / scheme for scheme in keys)) as java:
        for scheme, certificate in certificates.items():
            context = ssl.create_default_context(cadata=certificate.public_bytes(Encoding.DER))
            context.set_ecdh_curve("X25519")
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            plain = socket.create_connection(("127.0.0.1", int(java.stdout.readline())), timeout=120)
            with context.wrap_socket(plain, server_hostname="localhost") as connection:
                connection.send(b"?")
                used = connection.recv(4096).decode().split()
            assert {f"Signature.{scheme}", "KeyAgreement.XDH"} <= set(used)
