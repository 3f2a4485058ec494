"""Who may use a server: the hosts that it answers to, and the token that it asks for."""

import hmac
import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlencode

from starlette.requests import HTTPConnection

from elephas_dagster.errors import ElephasError
from elephas_dagster.server import tokens

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::\d+)?")


@dataclass(frozen=True)
class Access:
    """Who may come in. With no token, anyone on loopback may. `names` are more host names, such as a proxy's."""

    token: str | None = field(repr=False)
    host: str = "127.0.0.1"
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.token is None:
            if exposed := [name for name in (self.host, *self.names) if not _is_loopback(name)]:
                raise ElephasError(f"{exposed[0]!r} is not loopback, so it needs a token.")
        elif not tokens.is_valid(self.token):
            raise ElephasError(f"The token must be at least {tokens.SHORTEST} ASCII characters, without spaces.")

    def answers_to(self, header: str) -> bool:
        if not (found := _HOST.fullmatch(header.lower())):
            return False
        name = found[1] or found[2]
        if _is_loopback(name) or name in map(str.lower, (self.host, *self.names)):
            return True
        # A wildcard has many addresses. Unlike a name, an address cannot be rebound to us by another site.
        return self.host in ("0.0.0.0", "::") and bool(found[1] or re.fullmatch(r"[\d.]+", name))

    def link(self, url: str) -> str:
        """Return an address that signs in and then shows `url`, which has no query."""
        return f"{url}?{urlencode({'token': self.token})}" if self.token else url

    @property
    def cookie_name(self) -> str:
        """Name the cookie after the token, since a host's ports share their cookies."""
        return f"elephas-{self._digest('name')[:12]}"

    @property
    def cookie_value(self) -> str:
        """Derive the cookie from the token. Other servers on this host receive it, so the token itself stays out."""
        return self._digest("value")

    def is_token(self, given: str) -> bool:
        return self.token is not None and hmac.compare_digest(given.strip().encode(), self.token.encode())

    def admits(self, request: HTTPConnection) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if self.token is None or (scheme.lower() == "bearer" and self.is_token(given)):
            return True
        return hmac.compare_digest(request.cookies.get(self.cookie_name, "").encode(), self.cookie_value.encode())

    def _digest(self, purpose: str) -> str:
        return hmac.new((self.token or "").encode(), purpose.encode(), "sha256").hexdigest()


def _is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False
