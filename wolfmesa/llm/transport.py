"""Carries the SDK's requests by aiohttp, which needs less processor time than its own client."""

from functools import cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import aiohttp_socks
import httpx2

from wolfmesa import __version__
from wolfmesa.errors import BadInput

# Raised before a request has left, so that nothing can have been billed.
UNSENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ClientHttpProxyError,
    aiohttp.ConnectionTimeoutError,
    aiohttp_socks.ProxyConnectionError,
    aiohttp_socks.ProxyError,
    aiohttp_socks.ProxyTimeoutError,
)
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10)
_certificates = cache(httpx2.create_ssl_context)


def _proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    if parts.hostname in _THIS_MACHINE or proxy_bypass(parts.netloc):
        return None
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


class Transport(httpx2.AsyncClient):
    """A request leaves with our headers alone, and is never redirected.

    The SDK would add credentials from the environment, whatever the endpoint.
    """

    def __init__(self, url: str, key: str) -> None:
        super().__init__(transport=httpx2.AsyncBaseTransport(), trust_env=False)
        self._own_headers = {
            "Content-Type": "application/json",
            "Accept": "application/json",
            "User-Agent": f"wolfmesa/{__version__}",
        } | ({"Authorization": f"Bearer {key}"} if key else {})
        self._proxy = _proxy_for(url)
        kinds = ("http", "https", "socks4", "socks5", "socks5h")
        if self._proxy and self._proxy.partition("://")[0] not in kinds:  # It may hold a password.
            raise BadInput(f"the proxy in the environment is not one of {', '.join(kinds)}")
        self._session: aiohttp.ClientSession | None = None

    def _opened(self) -> aiohttp.ClientSession:
        """Only within the event loop."""
        options: dict[str, Any] = {"limit": 0, "ssl": _certificates()}
        proxy, connector = self._proxy, None
        if proxy and proxy.startswith("socks"):
            address = proxy.replace("socks5h:", "socks5:")
            proxy, connector = None, aiohttp_socks.ProxyConnector.from_url(address, **options)
        return aiohttp.ClientSession(
            connector=connector or aiohttp.TCPConnector(**options),
            headers=self._own_headers,
            timeout=_TIMEOUT,
            proxy=proxy,
        )

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        session = self._session = self._session or self._opened()
        try:
            sending = session.post(str(request.url), data=request.content, allow_redirects=False)
            async with sending as answer:
                content = await answer.read()
        except (aiohttp.ClientError, *UNSENT) as error:
            raise httpx2.TransportError("no answer", request=request) from error
        wait = answer.headers.get("Retry-After", "").encode(errors="replace")
        return httpx2.Response(
            answer.status, headers={b"retry-after": wait}, content=content, request=request
        )

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()
        await super().aclose()
