"""Talks to a studio as its page does, with no browser."""

import asyncio
import json
import threading
import time
from itertools import count

import aiohttp

PATIENCE = 120


def until(is_so, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (found := is_so()):
        assert time.monotonic() < deadline, "it never came to be"
        time.sleep(0.02)
    return found


class Client:
    """`topics` and `events` fill in the background, once `open` has been called."""

    def __init__(self, address, patience=PATIENCE):
        self.address, self.patience = address, patience
        self.topics, self.events, self._ids = {}, [], count()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        async def make():
            return aiohttp.ClientSession()

        self._thread.start()
        self._session = self._run(make())
        return self

    def __exit__(self, *_):
        self._run(self._session.close())
        self._run(asyncio.sleep(0.01))
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, awaitable):
        async def wait():
            return await awaitable

        return asyncio.run_coroutine_threadsafe(wait(), self._loop).result(self.patience)

    def http(self, url, method="GET", **options):
        """The status and the text."""

        async def fetch():
            async with self._session.request(method, url, **options) as response:
                return response.status, await response.text(errors="replace")

        return self._run(fetch())

    def upload(self, *files, **options):
        """Each is a name and its bytes."""
        form = aiohttp.FormData(quote_fields=False)
        for name, data in files:
            form.add_field("file", data, filename=name)
        return self.http(self.address + "upload", "POST", data=form, **options)

    def open(self, url=None, **options):
        async def listen():
            async for message in self._socket:
                news = json.loads(message.data)
                self.topics.update(news["topics"])
                self.events += news["events"]

        self._socket = self._run(
            self._session.ws_connect(url or self.address + "socket", **options)
        )
        self._listening = asyncio.run_coroutine_threadsafe(listen(), self._loop)
        self.until(lambda: self.topics.get("link", {}).get("state") == "ready")
        return self

    def until(self, is_so):
        return until(is_so, self.patience)

    def send(self, text):
        self._run(self._socket.send_str(text))

    def ask(self, name, *arguments, agreed=()):
        """The reply."""
        number = next(self._ids)
        self.send(json.dumps({"do": name, "arguments": arguments, "id": number, "agreed": agreed}))
        return self.until(lambda: [e for e in self.events if e.get("reply") == number])[0]

    def do(self, name, *arguments):
        """Agrees to everything, and gives the value."""
        agreed = []
        while "question" in (reply := self.ask(name, *arguments, agreed=agreed)):
            agreed.append(reply["question"])
        assert "error" not in reply, reply
        return reply["value"]

    def like_at(self, *position):
        before = len(self.likes)
        self.do("point", position, True, True)
        self.do("like")
        self.until(lambda: len(self.likes) > before)

    @property
    def likes(self):
        return self.topics["likes"]["likes"]

    @property
    def warnings(self):
        return [event["warning"] for event in self.events if "warning" in event]
