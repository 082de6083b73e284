"""An OpenAI-compatible server on loopback, whose replies a test scripts."""

import json
import random
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    headers: dict
    body: dict
    at: float

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def situation(self):
        return json.loads(self.body["messages"][1]["content"].partition("\n")[0])

    def filled(self, **chosen):
        """A valid reply, different every time, as a real model's may be."""
        values = sample(self.body["response_format"]["json_schema"]["schema"])
        return json.dumps(values | {name: chosen[name] for name in chosen if name in values})


class Response(NamedTuple):
    body: str
    status: int = 200
    headers: tuple = ()
    seconds_a_byte: float = 0.0


def completion(content, finish_reason="stop", message=None, usage=None, **more):
    """The keywords add to the message, to the usage and to the whole."""
    message = {"role": "assistant", "content": content} | (message or {})
    choices = [{"message": message, "finish_reason": finish_reason}]
    usage = {"prompt_tokens": 300, "completion_tokens": 40} | (usage or {})
    return Response(json.dumps({"model": "stub-1", "choices": choices, "usage": usage} | more))


def error(status, message="no", more=None, **headers):
    body = json.dumps({"error": {"message": message} | (more or {})})
    return Response(body, status, tuple((k.replace("_", "-"), v) for k, v in headers.items()))


def sample(schema):
    if "anyOf" in schema:
        return sample(random.choice(schema["anyOf"]))
    if "enum" in schema:
        return random.choice(schema["enum"])
    match schema["type"]:
        case "object":
            return {name: sample(each) for name, each in schema["properties"].items()}
        case "array":
            return [sample(schema["items"]) for _ in range(random.randint(0, 2))]
        case "number":
            return round(random.uniform(schema.get("minimum", 0), schema.get("maximum", 1)), 2)
        case "integer":
            return random.randint(schema.get("minimum", 1), schema.get("maximum", 1))
        case "boolean":
            return random.random() < 0.5
        case "string":
            return f"word {random.randrange(1000)}"
    return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = self.server.answer(Request(dict(self.headers), body, time.monotonic()))
        content = response.body.encode()
        self.send_response(response.status)
        for name, value in (*response.headers, ("Content-Length", len(content))):
            self.send_header(name, value)
        self.end_headers()
        step = 1 if response.seconds_a_byte else len(content) or 1
        for start in range(0, len(content), step):
            self.wfile.write(content[start : start + step])
            time.sleep(response.seconds_a_byte)

    def log_message(self, *_):
        pass


class Stub(ThreadingHTTPServer):
    """`script` gives a request's Response, or its content, or None for any valid reply."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = lambda request: None
        self.delay = 0.0
        self.requests = []
        self.most_at_once = self._at_once = 0
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def first(self, *replies):
        """Give these, and valid replies afterwards."""
        waiting = list(replies)
        self.script = lambda request: waiting.pop(0) if waiting else None

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            reply = self.script(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        time.sleep(self.delay)
        with self._lock:
            self._at_once -= 1
        if isinstance(reply, Response):
            return reply
        return completion(request.filled() if reply is None else reply)

    def handle_error(self, *_):
        pass  # A client that gave up waiting.
