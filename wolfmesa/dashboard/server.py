"""Serves the dashboard."""

import ipaddress
import os
import socket
import threading
import webbrowser
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers

from wolfmesa.dashboard import site
from wolfmesa.dashboard.startup import Startup
from wolfmesa.errors import Stopped


def _is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host or "").is_loopback
    return host == "localhost"


def is_own_page(headers: Headers, loopback_only: bool) -> bool:
    """Any site open in the browser may dial this port, and stepping can spend money."""
    host, origin = headers.get("host", ""), headers.get("origin")
    if loopback_only and not _is_loopback(urlsplit(f"//{host}").hostname):
        return False
    return origin is None or urlsplit(origin).netloc == host


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise Stopped(
            f"cannot listen on {host}:{port} ({why}): give another --port or --host"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Small replies go at once.
    return listener


def serve(startup: Startup, host: str, port: int, open_browser: bool) -> None:
    """Until Ctrl-C."""
    with _listen(host, port) as listener:
        site.configure_solara()
        site.startup = startup
        os.environ["SOLARA_APP"] = site.__name__
        from solara.server.starlette import app  # It reads SOLARA_APP as it is imported.

        async def guarded(scope: Any, receive: Any, send: Any) -> None:
            dialled = scope["type"] == "websocket"
            if dialled and not is_own_page(Headers(scope=scope), _is_loopback(host)):
                await send({"type": "websocket.close"})
            else:
                await app(scope, receive, send)

        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
            host, f"[{host}]" if ":" in host else host
        )
        address = f"http://{shown}:{listener.getsockname()[1]}/"
        print(f"The dashboard is at {address} (Ctrl-C stops it)", flush=True)
        if open_browser:
            # A text browser would hold this thread until it is closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        config = uvicorn.Config(
            guarded, log_level="warning", timeout_graceful_shutdown=2, ws_per_message_deflate=False
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
