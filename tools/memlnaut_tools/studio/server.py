"""The page's files, its two sockets and its uploads, served from a thread of their own."""

import asyncio
import json
import socket
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aiohttp import BodyPartReader, WSCloseCode, WSMsgType, web

from memlnaut_tools.errors import CommandError
from memlnaut_tools.studio.bulletin import Bulletin
from memlnaut_tools.studio.desk import Desk
from memlnaut_tools.studio.guard import HEADERS, Guard
from memlnaut_tools.studio.lesson import Lesson
from memlnaut_tools.studio.tab import Tab
from memlnaut_tools.studio.uploads import MOST_BYTES, Drop, Uploads, too_much

PAGE = Path(__file__).with_name("page")
# Windows' registry may call a script plain text, which a browser then refuses.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_TYPES |= {".svg": "image/svg+xml"}
_LONGEST_REQUEST = 1 << 16
_MOST_PACKETS = 100  # of sound, for a listener that has fallen behind
_BEAT_SECONDS, _SILENT_SECONDS = 0.5, 2.0
_ENVELOPES = 1 << 20  # bytes of an upload that are not its files


class Server:
    def __init__(
        self, guard: Guard, bulletin: Bulletin, desk: Desk, uploads: Uploads, lesson: Lesson
    ) -> None:
        self._bulletin, self._desk, self._uploads, self._lesson = bulletin, desk, uploads, lesson
        self._sockets: set[web.WebSocketResponse] = set()
        self._files = {path.name: path for path in PAGE.iterdir() if path.suffix in _TYPES}
        self._app = app = web.Application(middlewares=[guard.check])
        root = "/" + guard.token
        app.router.add_get(root, self._add_a_slash)
        app.router.add_get(root + "/socket", self._converse)
        app.router.add_get(root + "/sound", self._stream_sound)
        app.router.add_get(root + "/screen.png", self._screen)
        app.router.add_post(root + "/upload", self._upload)
        app.router.add_get(root + "/{name:[^/]*}", self._file)
        app.on_response_prepare.append(self._add_headers)
        app.on_shutdown.append(self._close_sockets)

    @contextmanager
    def serving(self, listener: socket.socket) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(target=lambda: asyncio.run(self._serve(listener, stop)))
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    async def _serve(self, listener: socket.socket, stop: threading.Event) -> None:
        runner = web.AppRunner(self._app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        while not await asyncio.to_thread(stop.wait, _BEAT_SECONDS):
            # By its absence a page knows of a studio that hangs.
            self._bulletin.tell(silent=time.monotonic() > self._desk.heard_at + _SILENT_SECONDS)
        await runner.cleanup()

    async def _add_headers(self, _: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)

    async def _close_sockets(self, _: web.Application) -> None:
        closing = [each.close(code=WSCloseCode.GOING_AWAY) for each in self._sockets]
        await asyncio.gather(*closing)

    async def _add_a_slash(self, request: web.Request) -> web.Response:
        raise web.HTTPSeeOther(request.path + "/")

    async def _file(self, request: web.Request) -> web.Response:
        path = self._files.get(request.match_info["name"] or "index.html")
        if path is None:
            raise web.HTTPNotFound()
        return web.Response(
            body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8"
        )

    async def _screen(self, _: web.Request) -> web.Response:
        if png := self._desk.virtual.screenshot():
            return web.Response(body=png, content_type="image/png")
        raise web.HTTPNotFound(text="Only a virtual MEMLNaut shows its screen here.")

    async def _converse(self, request: web.Request) -> web.WebSocketResponse:
        reader = self._bulletin.subscribe()
        tab = Tab(reader, self._desk, self._uploads, self._lesson)

        async def send_next(to: web.WebSocketResponse) -> None:
            await to.send_str(json.dumps(await reader.next()))

        try:
            return await self._run_socket(request, send_next, tab.hear)
        finally:
            self._bulletin.unsubscribe(reader)
            await tab.close()

    async def _stream_sound(self, request: web.Request) -> web.WebSocketResponse:
        loop, packets = asyncio.get_running_loop(), asyncio.Queue[bytes]()

        def queue(packet: bytes) -> None:
            if packets.qsize() < _MOST_PACKETS:
                loop.call_soon_threadsafe(packets.put_nowait, packet)

        async def send_next(to: web.WebSocketResponse) -> None:
            await to.send_bytes(await packets.get())

        self._desk.virtual.listen(queue)
        try:
            return await self._run_socket(request, send_next, lambda _: None)
        finally:
            self._desk.virtual.stop_listening(queue)

    async def _run_socket(
        self,
        request: web.Request,
        send_next: Callable[[web.WebSocketResponse], Awaitable[None]],
        hear: Callable[[str], None],
    ) -> web.WebSocketResponse:
        peer = web.WebSocketResponse(timeout=1, compress=False, max_msg_size=_LONGEST_REQUEST)
        await peer.prepare(request)

        async def keep_sending() -> None:
            with suppress(ConnectionError):
                while True:
                    await send_next(peer)

        self._sockets.add(peer)
        sending = asyncio.create_task(keep_sending())
        try:
            async for message in peer:
                if message.type == WSMsgType.TEXT:
                    hear(message.data)
        finally:
            sending.cancel()
            self._sockets.discard(peer)
        return peer

    async def _upload(self, request: web.Request) -> web.Response:
        drop = self._uploads.begin()
        try:
            await _receive(request, drop)
        except CommandError as error:
            self._uploads.discard(drop)
            raise web.HTTPBadRequest(text=error.message) from None
        return web.Response(text=self._uploads.keep(drop))


async def _receive(request: web.Request, drop: Drop) -> None:
    if (request.content_length or 0) > MOST_BYTES + _ENVELOPES:
        raise too_much()
    if request.content_type != "multipart/form-data":
        raise CommandError("An upload is a form of files.")
    try:
        async for part in await request.multipart():
            if not isinstance(part, BodyPartReader) or part.filename is None:
                raise CommandError("An upload is a form of files.")
            drop.begin_file(part.filename)
            while chunk := await part.read_chunk(1 << 18):
                drop.write(chunk)
    except (OSError, ValueError, AssertionError) as error:
        raise CommandError(f"The upload failed: {error}") from None
    if not drop.paths:
        raise CommandError("The upload has no file.")
