"""Checks that a firegate binary resolves `localhost` and takes part in a TLS handshake there.

Its roots are built in, so the handshake ends when it has read our certificate and refused the issuer.
"""

import os
import socket
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path


def server_context(home: Path) -> ssl.SSLContext:
    key, certificate = home / "key", home / "certificate"
    request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext basicConstraints=CA:FALSE"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


def check(binary: str, home: Path) -> None:
    context = server_context(home)
    greeted: list[str | None] = []
    context.sni_callback = lambda _socket, name, _context: greeted.append(name)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0.2)
        config = home / ".config/firegate/config.toml"
        config.parent.mkdir(parents=True)
        config.write_text(f'[tracker]\nkind = "linear"\napi_url = "https://localhost:{listener.getsockname()[1]}"\n')
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "LINEAR_API_KEY": "dummy"}
        subprocess.run(["git", "init", "--quiet", home / "project"], check=True, env=environment)
        command = [binary, "scope-arm", "TRY-1", "--format", "text"]
        client = subprocess.Popen(command, cwd=home / "project", env=environment, stderr=subprocess.PIPE, text=True)
        while client.poll() is None:
            try:
                with listener.accept()[0] as connection:
                    context.wrap_socket(connection, server_side=True)
            except OSError:
                continue
    said = client.communicate()[1]
    if "localhost" not in greeted or "UnknownIssuer" not in said:
        sys.exit(f"no handshake got as far as the certificate: greeted as {greeted}, and the client said: {said}")
    print(f"ok: {binary} resolves localhost and speaks TLS")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        check(sys.argv[1], Path(directory))
