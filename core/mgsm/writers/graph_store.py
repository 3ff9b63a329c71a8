"""A client of the SPARQL 1.1 Graph Store protocol."""

import os
from base64 import b64encode
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from mgsm.errors import InputError

_PATIENCE_SECONDS = 600
_N_TRIPLES = "application/n-triples"


class _StayPut(HTTPRedirectHandler):
    """The data and the password go to the address that the user gave, and to no other."""

    def redirect_request(self, *arguments: object) -> None:
        return None


class GraphStore:
    """A user and a password may stand in the URL, and a bearer token in ``MGSM_PUSH_TOKEN``."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        credentials, _, host = parts.netloc.rpartition("@")
        self._url = parts._replace(netloc=host, fragment="").geturl()
        if parts.scheme not in ("http", "https") or not host:
            raise self.error("this is no HTTP address")
        self._headers = {"Accept": f"{_N_TRIPLES}, text/turtle;q=0.9", "Content-Type": _N_TRIPLES}
        if credentials:
            self._headers["Authorization"] = (
                f"Basic {b64encode(unquote(credentials).encode()).decode()}"
            )
        elif token := os.environ.get("MGSM_PUSH_TOKEN"):
            self._headers["Authorization"] = f"Bearer {token}"

    def has(self, graph: str) -> bool:
        return self._ask("HEAD", graph) is not None

    def get(self, graph: str) -> bytes | None:
        return self._ask("GET", graph)

    def put(self, graph: str, ntriples: bytes) -> None:
        if self._ask("PUT", graph, ntriples) is None:
            raise self.error("there is nothing at this address")

    def delete(self, graph: str) -> None:
        self._ask("DELETE", graph)

    def error(self, problem: str) -> InputError:
        remedy = "Give the address of a Graph Store, such as http://localhost:7878/store."
        return InputError(problem, file=self._url, remedy=remedy)

    def _ask(self, method: str, graph: str, body: bytes | None = None) -> bytes | None:
        """None where there is no such graph."""
        url = f"{self._url}{'&' if '?' in self._url else '?'}graph={quote(graph[1:-1], safe='')}"
        request = Request(url, body, self._headers, method=method)
        try:
            with build_opener(_StayPut).open(request, timeout=_PATIENCE_SECONDS) as response:
                return bytes(response.read())
        except HTTPError as error:
            with error:
                if error.code == HTTPStatus.NOT_FOUND:
                    return None
                said = " ".join(error.read(300).decode(errors="replace").split())
            raise self.error(f"{method} of {graph} was answered {error.code}: {said}") from None
        except (OSError, HTTPException, ValueError) as error:
            raise self.error(f"it does not answer: {getattr(error, 'reason', error)}") from None
