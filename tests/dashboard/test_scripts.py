"""Where Solara's own scripts come from."""

import threading
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import solara.server.settings
from browsers import APP, SOLARA_RUN, serving

from wolfmesa.dashboard import solara_scripts
from wolfmesa.errors import Stopped

CDN = "http://127.0.0.1:9/"


@pytest.fixture
def not_installed(monkeypatch, tmp_path):
    monkeypatch.setattr(solara_scripts, "metadata", SimpleNamespace(distributions=lambda name: []))
    monkeypatch.setattr(solara.server.settings.assets, "proxy_cache_dir", tmp_path)
    monkeypatch.setattr(solara.settings.assets, "cdn", CDN)


def test_windows_fetches_them_and_says_so(not_installed, monkeypatch, capsys):
    monkeypatch.setattr(solara_scripts.sys, "platform", "win32")
    solara_scripts.use_installed()
    assert solara.settings.assets.cdn == CDN and CDN in capsys.readouterr().err


def test_no_other_system_fetches_them_unasked(not_installed, monkeypatch):
    monkeypatch.setattr(solara_scripts.sys, "platform", "linux")
    with pytest.raises(Stopped, match="lacks its scripts"):
        solara_scripts.use_installed()


@pytest.fixture
def kept(monkeypatch, tmp_path):
    """The folder in which a server keeps what it fetches from a stand-in for the CDN."""
    package, kept = tmp_path / "cdn/any@1.0.0/dist.js", tmp_path / "kept"
    package.mkdir(parents=True)
    kept.mkdir()
    for name in ("main.js", "index.html", "logo.svg"):
        (package / name).write_text("text")
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path / "cdn")
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as cdn:
        threading.Thread(target=cdn.serve_forever, daemon=True).start()
        monkeypatch.setenv("SOLARA_ASSETS_CDN", f"http://127.0.0.1:{cdn.server_port}/")
        monkeypatch.setenv("SOLARA_ASSETS_PROXY_CACHE_DIR", str(kept))
        yield kept
        cdn.shutdown()


@pytest.mark.parametrize("command", [APP, SOLARA_RUN], ids=["app", "solara run"])
def test_a_visitor_can_neither_delete_them_nor_have_a_foreign_page_served(kept, command):
    def status(path):
        connection = HTTPConnection(urlsplit(address).netloc)
        connection.request("GET", f"/_solara/cdn/any@1.0.0{path}")
        with connection.getresponse() as response:
            connection.close()
            return response.status

    with serving(*command) as address:
        assert status("/dist.js/main.js") == 200
        refused = (
            *("/dist.js/index.html", "/dist.js/logo.svg", "%5Cdist.js%5Cindex.html"),
            *("/dist.js/index.html%3F.js", "/dist.js", "/dist.js/"),
        )
        assert {path: status(path) for path in refused} == dict.fromkeys(refused, 404)
    assert [path.name for path in kept.rglob("*") if path.is_file()] == ["main.js"]
