"""Where Solara's own scripts come from, and what a visitor may ask for among them."""

import re
import sys
from importlib import metadata, resources
from pathlib import Path

import solara
import solara.server.settings
from solara.server import cdn_helper
from solara.server.cdn_helper import get_path

from wolfmesa.errors import Stopped

_PLAIN_NAME = re.compile(r"[\w@^~+.-]*\w", re.ASCII)  # Solara puts it into an address unquoted.
_SUFFIXES = {".js", ".mjs", ".map", ".css", ".woff", ".woff2", ".ttf"}


def use_installed() -> None:
    """On Windows they cannot usually be installed, so Solara fetches and keeps each one."""
    if sys.platform == "win32" and not any(metadata.distributions(name="solara-assets")):
        cdn = solara.settings.assets.cdn
        print(f"The first visit needs the internet, for scripts from {cdn}", file=sys.stderr)
        return
    # solara-assets is released less often than Solara, which may come to need newer scripts.
    page = (resources.files("solara.server") / "templates/solara.html.j2").read_text("utf-8")
    for script in set(re.findall(r"@widgetti/solara-vuetify-app@[\d.]+", page)):
        if not (solara.server.settings.assets.proxy_cache_dir / script).is_dir():
            raise Stopped(
                f"Solara {solara.__version__} lacks its scripts. In a clone, python3 wolf app "
                "installs them. Otherwise install or upgrade solara-assets, or let Solara fetch "
                "them by setting SOLARA_ASSETS_CDN=https://cdn.jsdelivr.net/npm/"
            )
    solara.settings.assets.cdn = ""  # What is not installed is then missing, not fetched.


def serve_nothing_else() -> None:
    """Solara deletes any folder of scripts that a visitor asks for.

    Where it may fetch, it would also serve a page of any npm package as if it were one of ours.
    """
    # The server takes the function by name, and under `solara run` it has already done so.
    for module in filter(None, (cdn_helper, sys.modules.get("solara.server.starlette"))):
        vars(module)["get_path"] = _script_at


def _script_at(folder: Path, path: str) -> Path:
    parts = Path(path).parts
    kept = folder.joinpath(*parts, *["__main.js"] * (len(parts) == 1))  # A package's bare name.
    if not all(map(_PLAIN_NAME.fullmatch, parts)) or kept.suffix not in _SUFFIXES or kept.is_dir():
        raise FileNotFoundError(path)
    return Path(get_path(folder, path))
