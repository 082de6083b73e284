"""Where Solara's own scripts come from."""

from types import SimpleNamespace

import pytest
import solara.server.settings

from wolfmesa.dashboard import site
from wolfmesa.errors import Stopped

CDN = "http://127.0.0.1:9/"


@pytest.fixture
def not_installed(monkeypatch, tmp_path):
    monkeypatch.setattr(site, "metadata", SimpleNamespace(distributions=lambda name: []))
    monkeypatch.setattr(solara.server.settings.assets, "proxy_cache_dir", tmp_path)
    monkeypatch.setattr(solara.settings.assets, "cdn", CDN)


def test_windows_fetches_them_and_says_so(not_installed, monkeypatch, capsys):
    monkeypatch.setattr(site.sys, "platform", "win32")
    site._use_installed_scripts()
    assert solara.settings.assets.cdn == CDN and CDN in capsys.readouterr().err


def test_no_other_system_fetches_them_unasked(not_installed, monkeypatch):
    monkeypatch.setattr(site.sys, "platform", "linux")
    with pytest.raises(Stopped, match="lacks its scripts"):
        site._use_installed_scripts()
