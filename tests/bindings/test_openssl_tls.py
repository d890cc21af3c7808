"""TLS on loopback, between programs that differ only in their configuration files."""

import contextlib
import re
import subprocess
import sys

import pytest
from support.library import built
from support.openssl import OpenSSL, newer_openssl

CERTIFICATES = {
    "RSA": "rsa:2048",
    "P-256": "ec -pkeyopt group:P-256",
    "P-384": "ec -pkeyopt group:P-384",
    "Ed25519": "ed25519",
}
HYBRID = "X25519MLKEM768"
PYTHON_SERVER = """
import socket, ssl
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("certificate", "key")
with socket.create_server(("127.0.0.1", 0)) as listener:
    print("ACCEPT 127.0.0.1:%d" % listener.getsockname()[1], flush=True)
    with context.wrap_socket(listener.accept()[0], server_side=True) as connection:
        connection.sendall(connection.makefile("rb").readline().strip()[::-1] + b"\\n")
        connection.unwrap()
"""
PYTHON_CLIENT = """
import socket, ssl, sys
context = ssl.create_default_context(cafile="certificate")
plain = socket.create_connection(("127.0.0.1", sys.argv[1]))
with context.wrap_socket(plain, server_hostname="test") as connection:
    connection.sendall(b"hello\\n")
    print(connection.version(), connection.recv(5).decode())
"""


def program_of(version):
    return "openssl" if version == "system" else newer_openssl()


@pytest.fixture(params=["system", "newer"])
def version(request):
    return request.param


@pytest.fixture
def plain(tmp_path):
    return lambda version: OpenSSL(program_of(version), tmp_path)


@pytest.fixture
def configured(tmp_path):
    module = built("native") / "burnish/burnish.so"
    return lambda version, hybrid=False: OpenSSL(program_of(version), tmp_path, module, hybrid)


def certify(openssl, key):
    openssl(
        f"req -x509 -newkey {CERTIFICATES.get(key, key)} -noenc -subj /CN=test -keyout key -out certificate"
    )


@contextlib.contextmanager
def serving(server, command):
    """The port of a server that takes one connection, and sends each line back reversed."""
    with subprocess.Popen(
        command,
        cwd=server.folder,
        env=server.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield next(line for line in process.stdout if line.startswith("ACCEPT")).split(":")[1].strip()
            process.wait(60)
        finally:
            process.kill()


def s_server(server, options=""):
    line = f"s_server -accept 127.0.0.1:0 -naccept 1 -rev -cert certificate -key key {options}"
    return serving(server, [server.program, *line.split()])


def talk(client, port, options=""):
    """What the client says of a connection whose certificate it has verified."""
    line = f"s_client -connect 127.0.0.1:{port} -ign_eof -CAfile certificate -verify_return_error {options}"
    report = client(line, input=b"hello\nCLOSE\n").decode()
    assert "olleh" in report
    return report


def exchange_by_server(group):
    return [f"encapsulate {group}"] if "ML" in group else [f"generate {group}", f"derive {group}"]


@pytest.mark.parametrize("group", ["X25519", "P-256", "P-521"])
@pytest.mark.parametrize("key", CERTIFICATES)
def test_s_server_with_an_unmodified_client(plain, configured, version, key, group):
    server, client = configured(version), plain(version)
    certify(client, key)
    with s_server(server) as port:
        assert "New, TLSv1.3" in talk(client, port, f"-groups {group}")
    assert server.work() == [*exchange_by_server(group), f"sign {key}"]


def test_the_hybrid_group_on_a_server(plain, configured, version):
    server, client = configured(version, hybrid=version == "system"), plain("newer")
    certify(client, "P-256")
    with s_server(server) as port:
        assert f"Negotiated TLS1.3 group: {HYBRID}" in talk(client, port)
    assert server.work() == [f"encapsulate {HYBRID}", "sign P-256"]


@pytest.mark.parametrize("key", CERTIFICATES)
def test_the_hybrid_group_on_a_client(plain, configured, version, key):
    server, client = plain("newer"), configured(version, hybrid=True)
    certify(server, key)
    with s_server(server) as port:
        talk(client, port)
    assert client.work() == [f"generate {HYBRID}", f"decapsulate {HYBRID}", f"verify {key}"]


@pytest.mark.parametrize(
    ("group", "work"),
    [
        ("MLKEM1024", {"encapsulate ML-KEM-1024"}),
        ("SecP256r1MLKEM768", {"encapsulate ML-KEM-768", "generate P-256", "derive P-256"}),
    ],
)
def test_mldsa_certificates_and_other_post_quantum_groups(plain, configured, group, work):
    server, client = configured("newer"), plain("newer")
    certify(client, "ML-DSA-65")
    with s_server(server, f"-groups {group}") as port:
        talk(client, port, f"-groups {group}")
    assert set(server.work()) == work | {"sign ML-DSA-65"}


@pytest.mark.parametrize(
    ("key", "options", "work"),
    [
        ("RSA", "-tls1_2 -groups X25519", {"generate X25519", "derive X25519", "sign RSA"}),
        ("P-256", "-tls1_2 -groups P-256", {"generate P-256", "derive P-256", "sign P-256"}),
        ("RSA", "-tls1_2 -cipher AES128-GCM-SHA256", set()),
        ("RSA", "-groups X25519 -async", {"generate X25519", "derive X25519", "sign RSA"}),
        ("ec -pkeyopt group:brainpoolP256r1", "-tls1_2 -groups brainpoolP256r1", set()),
        ("ed448", "-groups X448", set()),
        ("rsa-pss", "-groups ffdhe2048", set()),
    ],
)
def test_other_handshakes_still_complete(plain, configured, version, key, options, work):
    server, client = configured(version), plain(version)
    certify(client, key)
    with s_server(server, options) as port:
        talk(client, port, options.removesuffix("-async"))
    assert set(server.work()) == work


def test_a_client_offers_what_it_would_without_the_provider(plain, configured, version):
    server = plain("newer")
    certify(server, "P-256")
    offers = []
    for client in plain(version), configured(version):
        with s_server(server) as port:
            hello = talk(client, port, "-trace").split("Received")[0]
        offers.append(re.findall(r"^ +(\S+(?: \S+)? \((?:0x\w+|\d+)\))$", hello, re.M))
    assert offers[0] == offers[1]
    assert len(offers[0]) > 15


@pytest.mark.parametrize("key", ["RSA", "P-256", "Ed25519"])
def test_python_s_ssl_module_as_a_server(plain, configured, key):
    server, client = configured("system", hybrid=True), plain("newer")
    certify(client, key)
    for group in ("X25519", HYBRID):
        with serving(server, [sys.executable, "-c", PYTHON_SERVER]) as port:
            line = f"s_client -connect 127.0.0.1:{port} -ign_eof -CAfile certificate -verify_return_error"
            report = client(f"{line} -groups {group}", input=b"hello\n")
        assert b"New, TLSv1.3" in report
        assert b"olleh" in report
        assert server.work() == [*exchange_by_server(group), f"sign {key}"]


def test_python_s_ssl_module_as_a_client(plain, configured):
    server, client = plain("newer"), configured("system", hybrid=True)
    certify(server, "RSA")
    with s_server(server) as port:
        command = [sys.executable, "-c", PYTHON_CLIENT, port]
        answer = subprocess.check_output(command, cwd=client.folder, env=client.environment, timeout=120)
    assert answer.split() == [b"TLSv1.3", b"olleh"]
    assert client.work() == [f"generate {HYBRID}", f"decapsulate {HYBRID}", "verify RSA"]
