"""The files that a simple package index offers."""

import hashlib
import html.parser
import json
import urllib.error
import urllib.parse
import urllib.request
from typing import NamedTuple

from . import PipError

JSON_TYPE = "application/vnd.pypi.simple.v1+json"


class Link(NamedTuple):
    #: A URL or a path.
    location: str
    sha256: str | None = None
    requires_python: str | None = None

    @property
    def filename(self) -> str:
        return urllib.parse.unquote(self.location.partition("?")[0].rpartition("/")[2])

    def read(self) -> bytes:
        remote = self.location.startswith(("http://", "https://"))
        with urllib.request.urlopen(self.location) if remote else open(self.location, "rb") as source:
            data = source.read()
        if self.sha256 and hashlib.sha256(data).hexdigest() != self.sha256:
            raise PipError(f"{self.filename} does not have the hash that the index gives")
        return data


class Anchors(html.parser.HTMLParser):
    def __init__(self, base: str) -> None:
        super().__init__()
        self.base, self.links = base, []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag == "a" and attributes.get("href") and "data-yanked" not in attributes:
            url, fragment = urllib.parse.urldefrag(urllib.parse.urljoin(self.base, attributes["href"]))
            self.links.append(Link(url, fragment.partition("sha256=")[2], attributes.get("data-requires-python")))


def links(index: str, name: str) -> list[Link]:
    request = urllib.request.Request(
        f"{index.rstrip('/')}/{name}/", headers={"Accept": f"{JSON_TYPE}, text/html;q=0.1"}
    )
    try:
        with urllib.request.urlopen(request) as response:
            page = response.read().decode()
    except urllib.error.URLError as error:
        if getattr(error, "code", None) == 404:
            return []
        raise PipError(f"Could not read the package index: {error.reason}") from None
    if response.headers.get_content_type() != JSON_TYPE:
        anchors = Anchors(response.url)
        anchors.feed(page)
        return anchors.links
    return [
        Link(urllib.parse.urljoin(response.url, file["url"]), file["hashes"].get("sha256"), file.get("requires-python"))
        for file in json.loads(page)["files"]
        if not file.get("yanked")
    ]
