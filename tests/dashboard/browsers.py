"""Real browsers and a real server for the dashboard's tests, all kept to this machine."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pytest
from websockets.sync.client import connect

APP = ("wolfmesa", "app", "--no-open")
_PAGE = Path(__file__).parents[2] / "app" / "app.py"
SOLARA_RUN = ("solara", "run", _PAGE, "--host", "127.0.0.1", "--no-open", "--no-check-version")
CHROMIUM_FLAGS = [
    *["--disable-background-networking", "--disable-component-update", "--disable-sync"],
    *["--disable-quic", "--no-first-run", "--disable-gpu"],
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# The server may dial only this machine, whatever its libraries would like to report.
NO_DIALLING = """
import runpy, sys
def refuse(event, arguments):
    host = {"socket.connect": lambda: arguments[1][0], "socket.getaddrinfo": lambda: arguments[0]}
    if event in host and host[event]() not in ("127.0.0.1", b"127.0.0.1"):
        print("DIALLED", arguments, file=sys.stderr, flush=True)
        raise OSError("no dialling")
sys.addaudithook(refuse)
sys.modules["watchdog"] = None  # Solara's file watcher races with its start-up on a busy machine.
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def program(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            f"{names[0]} is not on PATH"
        )
    return found


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(*command, port=0, said=None):
    """Gives the address. What the server says on stderr is added to `said`."""
    # Solara calls home only on its first run, and never under pytest, so it is told of neither.
    environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    with TemporaryDirectory() as home, subprocess.Popen(
        [sys.executable, "-u", "-c", NO_DIALLING, *map(str, command), "--port", str(port)],
        env=environment | {"SOLARA_HOME": home},
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8",
    ) as server:  # fmt: skip
        try:
            found = re.search(r"http://[\d.:]+", server.stdout.readline())
            assert found, server.stderr.read()
            wait_until(lambda: listens(urlsplit(found[0]).port))
            yield f"{found[0]}/"
        finally:
            server.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
            try:
                errors = server.communicate(timeout=30)[1]
            finally:
                server.kill()
    assert "DIALLED" not in errors
    assert "Traceback" not in errors.partition("KeyboardInterrupt")[0], errors
    if said is not None:
        said.append(errors)


class Proxy:
    """Stands between a browser and a server. It can hold all traffic, or cut the connections."""

    def __init__(self, address):
        self._server = urlsplit(address).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{self._listener.getsockname()[1]}/"
        self._flowing, self._sockets = threading.Event(), []
        self._flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.create_connection(("127.0.0.1", self._server))
                self._sockets += [near, far]
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                self._flowing.wait()
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def fail_for(self, seconds, cut):
        """With `cut`, what was held is lost."""
        self._flowing.clear()
        time.sleep(seconds)
        if cut:
            self._cut()
        self._flowing.set()

    def _cut(self):
        while self._sockets:
            with suppress(OSError), self._sockets.pop() as each:
                each.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self._cut()


class Firefox:
    """Driven through WebDriver BiDi, since Playwright drives only its own build."""

    def __init__(self, channel):
        self._channel, self._sent, self.errors = channel, 0, []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = {"context": self._call("browsingContext.create", type="tab")["context"]}

    def _call(self, method, **parameters):
        self._sent += 1
        self._channel.send(json.dumps({"id": self._sent, "method": method, "params": parameters}))
        while (message := json.loads(self._channel.recv(120))).get("id") != self._sent:
            if message["params"].get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, address):
        self._call("browsingContext.navigate", url=address, wait="complete", **self._tab)

    def evaluate(self, script):
        answer = self._call(
            "script.evaluate", expression=script, target=self._tab, awaitPromise=False
        )
        return answer.get("result", {}).get("value")

    def sees(self, selector, text):
        script = f"document.querySelector({selector!r})?.textContent"
        wait_until(lambda: text in (self.evaluate(script) or ""))

    def _act(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._call("input.performActions", actions=[source], **self._tab)

    def click(self, selector):
        box = self.evaluate(
            f"JSON.stringify(document.querySelector({selector!r}).getBoundingClientRect())"
        )
        x, y, width, height = (json.loads(box)[name] for name in ("x", "y", "width", "height"))
        move = {"type": "pointerMove", "x": int(x + width / 2), "y": int(y + height / 2)}
        self._act(
            "pointer", move, *({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up"))
        )

    def enter(self, selector, text):
        self.click(selector)
        self.evaluate("document.activeElement.select()")
        keys = [*text, "\ue007"]
        self._act(
            "key", *({"type": f"key{way}", "value": key} for key in keys for way in ("Down", "Up"))
        )


@contextmanager
def firefox(profile):
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
    command = [program("firefox-esr", "firefox"), "--headless", "--profile", profile]
    environment = os.environ | {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    with subprocess.Popen(
        [*command, "--remote-debugging-port", "0"],
        env=environment,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            found = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))
            with connect(f"{found[0]}/session", proxy=None, max_size=None) as channel:
                yield Firefox(channel)
        finally:
            process.terminate()
