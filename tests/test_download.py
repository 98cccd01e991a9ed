"""What a user of the embedded Hadoop sees while its jars are fetched."""

import hashlib
import http.server
import os
import signal
import socket
import ssl
import subprocess
import sys
import threading

import pytest

from mradvisor.hadoop import fetch
from mradvisor.model.errors import AdvisorError

CONTENT = b"right"
FETCH = "import pathlib, sys; from mradvisor.hadoop import fetch; fetch.fetch(pathlib.Path(sys.argv[1]))"


@pytest.fixture
def jar_list(tmp_path, monkeypatch):
    """Name one jar, which lies in a mirror that is a folder."""
    (tmp_path / "a.jar").write_bytes(CONTENT)
    (tmp_path / "jars.txt").write_text(f"{hashlib.sha256(CONTENT).hexdigest()} {len(CONTENT)} a.jar\n")
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MRADVISOR_MAVEN_URL", tmp_path.as_uri())
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "jars.txt"


def fetch_in_new_process(jar_list, afterwards="pass", **options):
    command = [sys.executable, "-c", f"{FETCH}; {afterwards}", jar_list]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_a_fetch_says_one_line_follows_the_umask_and_is_not_paid_for_again(jar_list, tmp_path):
    first = fetch_in_new_process(jar_list, umask=0o027)
    assert first.stderr == "mradvisor: fetching 1 jars (0 MB) from Maven Central\n"
    [jar] = (tmp_path / "home/jars").iterdir()
    assert (jar.name, jar.read_bytes(), jar.stat().st_mode & 0o777) == ("a.jar", CONTENT, 0o640)
    again = fetch_in_new_process(jar_list, "print('pooch' in sys.modules)")
    assert (again.stdout, again.stderr) == ("False\n", "")


def test_a_folder_with_a_jars_name_gives_way(jar_list, tmp_path):
    (tmp_path / "home/jars/a.jar/inside").mkdir(parents=True)
    assert fetch.fetch(jar_list)[0].read_bytes() == CONTENT


def test_a_mirror_that_is_no_url_is_named(jar_list, monkeypatch):
    monkeypatch.setenv("MRADVISOR_MAVEN_URL", "/srv/maven")
    with pytest.raises(AdvisorError, match=r"cannot fetch a\.jar: unknown url type"):
        fetch.fetch(jar_list)


def test_a_jar_that_never_ends_is_refused(jar_list, tmp_path):
    (tmp_path / "a.jar").unlink()
    (tmp_path / "a.jar").symlink_to("/dev/zero")
    with pytest.raises(AdvisorError, match="checksum"):
        fetch.fetch(jar_list)


def test_a_mirror_is_trusted_by_the_systems_certificates(jar_list, tmp_path, monkeypatch):
    request = "openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=mirror"
    subprocess.run([*request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")

    def handler(*request):
        return http.server.SimpleHTTPRequestHandler(*request, directory=tmp_path)

    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("MRADVISOR_MAVEN_URL", f"https://127.0.0.1:{server.server_port}")
        untrusted = fetch_in_new_process(jar_list)
        trusted = fetch_in_new_process(jar_list, env=os.environ | {"SSL_CERT_FILE": str(tmp_path / "cert")})
        server.shutdown()
    assert "CERTIFICATE_VERIFY_FAILED" in untrusted.stderr
    assert trusted.returncode == 0, trusted.stderr


def test_ctrl_c_ends_a_fetch_through_a_stalled_proxy_and_leaves_nothing(jar_list, tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HADOOP", "embedded")
    monkeypatch.setenv("MRADVISOR_MAVEN_URL", "http://mirror.invalid")
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.settimeout(30)
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        fetching = subprocess.Popen(
            [sys.executable, "-m", "mradvisor", "version"],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background job ignores it.
        )
        connections = [proxy.accept()[0] for _ in range(8)]
        assert connections[0].recv(100).startswith(b"GET http://mirror.invalid/")
        fetching.send_signal(signal.SIGINT)
        _, said = fetching.communicate(timeout=10)
    assert (fetching.returncode, len(said.splitlines())) == (130, 1)
    assert not list((tmp_path / "home/jars").iterdir())
