"""TLS handshakes a second with the OpenSSL provider and without, in the system's OpenSSL and a newer one."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build"
CERTIFICATES = {
    "RSA-2048": "rsa:2048",
    "RSA-4096": "rsa:4096",
    "P-256": "ec -pkeyopt group:P-256",
    "P-384": "ec -pkeyopt group:P-384",
    "Ed25519": "ed25519",
}
ROWS = [
    *((certificate, "X25519") for certificate in CERTIFICATES),
    ("P-256", "P-256"),
    ("RSA-2048", "X25519MLKEM768"),
    ("P-256", "X25519MLKEM768"),
]


def output_of(*command: str | Path) -> str:
    environment = os.environ | {"OPENSSL_CONF": os.devnull}
    return subprocess.check_output(command, env=environment, text=True)


def certify(name: str) -> Path:
    path = BUILD / f"{name}.pem"
    request = f"req -x509 -noenc -subj /CN=server -newkey {CERTIFICATES[name]} -keyout -"
    path.write_bytes(subprocess.check_output(["openssl", *request.split()], stderr=subprocess.DEVNULL))
    return path


def column(prefix: Path, files: dict[str, Path]) -> list[str]:
    program = BUILD / "handshakes"
    options = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lssl", "-lcrypto"]
    output_of("cc", "-O2", HERE / "handshakes.c", "-o", program, *options)
    version = " ".join(output_of(prefix / "bin/openssl", "version").split()[:2])
    cells = [f"{version} | With the provider", "--: | --:"]
    for certificate, group in ROWS:
        without, rate = map(int, output_of(program, BUILD / "burnish.so", files[certificate], group).split())
        cells.append(f"{without:,} | {rate:,} ({rate / without:.2f}x)" if without else f"none | {rate:,}")
    return cells


def main() -> None:
    output_of("cmake", "-S", ROOT, "-B", BUILD)
    output_of("cmake", "--build", BUILD, "--target", "burnish_provider")
    files = {name: certify(name) for name in CERTIFICATES}
    newer = Path(os.environ.get("BURNISH_OPENSSL", ROOT / ".venv/openssl/bin/openssl"))
    prefixes = [Path("/usr"), *([newer.parents[1]] if newer.exists() else [])]
    labels = ["Certificate | Group", "--- | ---", *(" | ".join(row) for row in ROWS)]
    for cells in zip(labels, *(column(prefix, files) for prefix in prefixes), strict=True):
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
