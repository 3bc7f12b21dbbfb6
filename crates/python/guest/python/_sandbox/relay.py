"""The far end of a socket that leads out of the sandbox: it reads HTTP requests and has the host send them."""

import _thread
import contextlib
import errno
import http.client
import io
import os
import re
import urllib.error
import urllib.request
from typing import Any

from . import sockets
from .host import call, failure
from .sockets import Route

REQUEST_LINE = re.compile(rb"([A-Z-]+) (\S+) HTTP/1\.[01]\r?\n")
#: They describe this leg of the journey; the host writes its own.
HOP_HEADERS = {b"connection", b"keep-alive", b"transfer-encoding", b"expect", b"host", b"content-length"}
LONGEST_LINE = 1 << 16


def connect(fd: int, client: Route, address: tuple[str, int]) -> None:
    """Makes the socket `fd` one end of a pair, whose other end is served here."""
    host, port = f"[{address[0]}]" if ":" in address[0] else address[0], int(address[1])
    call("network", host, port)
    near, far = call("socket_pair")
    os.dup2(near, fd)
    os.close(near)
    client.outside = address
    _thread.start_new_thread(serve, (client, f"{host}:{port}", far))


def serve(client: Route, authority: str, fd: int) -> None:
    reader, writer = open(fd, "rb", closefd=False), open(fd, "wb")  # noqa: SIM115
    try:
        while line := reader.readline(LONGEST_LINE):
            origin = f"{'https' if client.secure else 'http'}://{authority}"
            forward(origin.encode(), client.unverified, line, reader, writer)
    except OSError as error:
        client.error = error
    except (ValueError, http.client.HTTPException) as error:
        client.error = failure(errno.EPROTO, f"malformed HTTP request: {error}")
    finally:
        reader.close()
        with contextlib.suppress(OSError):
            writer.close()


def read_body(reader: io.BufferedReader, headers: http.client.HTTPMessage) -> bytes | None:
    if "chunked" not in headers.get("transfer-encoding", "").lower():
        return reader.read(int(headers["content-length"])) if "content-length" in headers else None
    chunks = []
    while size := int(reader.readline(LONGEST_LINE).partition(b";")[0], 16):
        chunks.append(reader.read(size))
        reader.readline(LONGEST_LINE)
    http.client.parse_headers(reader)
    return b"".join(chunks)


def forward(origin: bytes, unverified: bool, line: bytes, reader: io.BufferedReader, writer: io.BufferedWriter) -> None:
    request = REQUEST_LINE.fullmatch(line)
    if not request or not request[2].startswith(b"/"):
        raise failure(errno.EPROTONOSUPPORT, "only direct HTTP requests can leave this sandbox")
    method, target = request.groups()
    message = http.client.parse_headers(reader)
    fields = [[name.encode("latin-1"), value.encode("latin-1")] for name, value in message.items()]
    fields = [field for field in fields if field[0].lower() not in HOP_HEADERS]
    try:
        number, status, headers = call(
            "request", method, origin + target, fields, read_body(reader, message), unverified
        )
    except OSError as error:
        error.before_response = True
        raise
    try:
        reason = http.client.responses.get(status, "")
        writer.write(f"HTTP/1.1 {status} {reason}\r\n".encode())
        headers = [(name.title(), value) for name, value in headers if name != b"transfer-encoding"]
        chunked = method != b"HEAD" and status not in (204, 304) and b"Content-Length" not in dict(headers)
        writer.writelines(b"%b: %b\r\n" % header for header in headers)
        writer.write(b"Transfer-Encoding: chunked\r\n\r\n" if chunked else b"\r\n")
        writer.flush()
        while (data := call("response", number)) is not None:
            writer.write(b"%x\r\n%b\r\n" % (len(data), data) if chunked and data else data)
            writer.flush()
        writer.write(b"0\r\n\r\n" if chunked else b"")
        writer.flush()
    finally:
        call("end_response", number)


plain_open = urllib.request.AbstractHTTPHandler.do_open


def do_open(*arguments: Any, **options: Any) -> http.client.HTTPResponse:
    """A failure to connect shows only when the response is read, which is later than urllib looks for it."""
    try:
        return plain_open(*arguments, **options)
    except OSError as error:
        if hasattr(error, "before_response"):
            raise urllib.error.URLError(error) from None
        raise


urllib.request.AbstractHTTPHandler.do_open = do_open
sockets.connect_outside = connect
