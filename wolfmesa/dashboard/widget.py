"""The widget that carries a session's parts to the browser, in Solara and in Jupyter alike."""

import hashlib
import json
import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

from wolfmesa.dashboard.pages.base import Parts
from wolfmesa.dashboard.session import Session
from wolfmesa.dashboard.startup import Startup

ASSETS = Path(__file__).parent / "assets"


def bundle() -> str:
    """anywidget takes one module, so ours are joined, and their imports of each other dropped."""
    scripts = (path.read_text("utf-8") for path in sorted(ASSETS.glob("*.js")))
    styles = "".join(path.read_text("utf-8") for path in sorted(ASSETS.glob("*.css")))
    joined = re.sub(r"^import .*\n", "", "\n".join(scripts), flags=re.MULTILINE)
    return f"const STYLES = {json.dumps(styles)};\n{joined}"


def _encoded(part: Any) -> tuple[str, list[bytes]]:
    """JSON, with its arrays beside it as bytes."""
    arrays: list[bytes] = []

    def lift(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value.item()
        arrays.append(value.tobytes())
        return {"$array": len(arrays) - 1, "type": value.dtype.name}

    return json.dumps(part, default=lift, allow_nan=False), arrays


def pack(parts: Parts, held: Mapping[str, str]) -> tuple[dict[str, Any], list[bytes]]:
    """The parts that differ from those whose digests the browser holds."""
    packed: dict[str, Any] = {}
    buffers: list[bytes] = []
    for name, part in parts.items():
        text, arrays = _encoded(part)
        digest = hashlib.blake2b(b"".join([text.encode(), *arrays]), digest_size=8).hexdigest()
        if held.get(name) != digest:
            packed[name] = {"json": text, "digest": digest, "first": len(buffers)}
            buffers += arrays
    return packed, buffers


class DashboardWidget(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = bundle()

    startup = traitlets.Instance(Startup)
    query = traitlets.Unicode("")
    whole_page = traitlets.Bool(False).tag(sync=True)  # If so, the window's address is the view's.

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.session = Session(self.startup, self.query)
        self.on_msg(self._reply)

    def _reply(self, _widget: Any, request: dict[str, Any], _buffers: Any) -> None:
        try:
            parts, buffers = pack(self.session.answer(request), request["held"])
        except Exception as error:  # Unanswered, the page would wait for ever.
            logging.getLogger(__name__).exception("a request failed")
            parts, buffers = pack(
                {"problems": {"page": f"that failed: {error}"}, "busy": False}, {}
            )
        self.send({"id": request["id"], "parts": parts}, buffers)

    def close(self) -> None:
        if session := getattr(self, "session", None):
            session.close()
        super().close()
