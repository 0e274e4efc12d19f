"""A visitor without a browser: it speaks Streamlit's own protocol over the app's WebSocket."""

import asyncio
import time
from contextlib import suppress
from typing import Any

import httpx
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

PATIENCE = 600  # seconds, after which a visitor counts as lost


class Visitor:
    def __init__(self, url: str) -> None:
        self._http, self._session, self._upload = url, "", None
        self.heading = ""
        self._url = url.replace("http", "ws", 1) + "/_stcore/stream"
        self._page = self._query = self._script = ""
        self._widgets: dict[str, str] = {}  # ids, by key and by label
        self._held: set[str] = set()  # large messages that a browser would have kept
        self._kept: list[Any] = []  # widgets' states that a browser would send again
        self.errors: list[str] = []

    async def __aenter__(self) -> Visitor:
        self._socket = await connect(self._url, subprotocols=["streamlit"], max_size=None, proxy=None)
        return self

    async def __aexit__(self, *_: Any) -> None:
        await self._socket.close()

    async def open(self, page: str, query: str = "") -> float:
        """Seconds until the page is whole: nothing on it waits for a result."""
        self._page, self._query, self._script, self._held = page, query, "", set()
        return await self._until_whole(self._rerun())

    async def set(self, key: str, value: str | float) -> float:
        """Type into a box, choose an option or move a slider."""
        message = self._rerun()
        state = message.rerun_script.widget_states.widgets.add(id=self._widgets[key])
        if isinstance(value, str):
            state.string_value = value
        else:
            state.double_array_value.data.append(value)
        return await self._until_whole(message)

    async def hurry(self, key: str, value: str, pause: float) -> None:
        """Type into a box, and wait no longer than `pause` for the answer."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.set(key, value), pause)

    async def press(self, label: str) -> float:
        message = self._rerun()
        message.rerun_script.widget_states.widgets.add(id=self._widgets[label], trigger_value=True)
        return await self._until_whole(message)

    async def upload(self, label: str, name: str, data: bytes) -> float:
        """For an app whose XSRF protection is off."""
        message = BackMsg()
        message.file_urls_request.session_id, self._upload = self._session, None
        message.file_urls_request.file_names.append(name)
        await self._socket.send(message.SerializeToString())
        while self._upload is None:
            self._read(ForwardMsg.FromString(await self._socket.recv(decode=False)), [])
        async with httpx.AsyncClient(base_url=self._http, timeout=PATIENCE, trust_env=False) as http:
            (await http.put(self._upload.upload_url, files={"file": (name, data)})).raise_for_status()
        message = self._rerun()
        state = message.rerun_script.widget_states.widgets.add(id=self._widgets[label])
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(data), file_id=self._upload.file_id, file_urls=self._upload
        )
        self._kept = [state]
        return await self._until_whole(message)

    def _rerun(self, fragment: str = "") -> BackMsg:
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string, state.page_script_hash = self._page, self._query, self._script
        state.fragment_id, state.is_auto_rerun = fragment, bool(fragment)
        state.cached_message_hashes.extend(self._held)
        state.widget_states.widgets.extend(self._kept)
        return message

    async def _until_whole(self, request: BackMsg) -> float:
        start, timers = time.perf_counter(), list[asyncio.Task[None]]()
        await self._socket.send(request.SerializeToString())
        try:
            async with asyncio.timeout(PATIENCE):
                while not self._read(ForwardMsg.FromString(await self._socket.recv(decode=False)), timers):
                    continue
        finally:
            _cancel(timers)
        return time.perf_counter() - start

    def _read(self, message: Any, timers: list[asyncio.Task[None]]) -> bool:
        if message.metadata.cacheable:
            self._held.add(message.hash)
        match message.WhichOneof("type"):
            case "new_session" if not message.metadata.run.fragment_ids:
                self._session = message.new_session.initialize.session_id or self._session
                _cancel(timers)
            case "file_urls_response":
                self._upload = message.file_urls_response.file_urls[0]
            case "auto_rerun":
                timers.append(asyncio.create_task(self._poll(message.auto_rerun)))
            case "navigation":
                self._script = message.navigation.page_script_hash
            case "page_info_changed":
                self._query = message.page_info_changed.query_string
            case "page_not_found":
                self.errors.append(f"No page {self._page}")
            case "delta" if kind := message.delta.new_element.WhichOneof("type"):
                element = getattr(message.delta.new_element, kind)
                if kind == "exception" or (kind == "alert" and element.format == Alert.ERROR):
                    self.errors.append(f"/{self._page}: {getattr(element, 'body', 'an exception')}")
                if id := getattr(element, "id", ""):
                    self._widgets |= dict.fromkeys(
                        (id.split("-", 2)[-1].partition(":")[0], getattr(element, "label", "")), id
                    )
                if kind == "html" and 'class="ensy-heading"' in element.body:
                    self.heading = element.body
            case "script_finished":
                return message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY and not timers
        return False

    async def _poll(self, order: Any) -> None:
        for _ in range(int(PATIENCE / order.interval)):
            await asyncio.sleep(order.interval)
            await self._socket.send(self._rerun(order.fragment_id).SerializeToString())


def _cancel(timers: list[asyncio.Task[None]]) -> None:
    while timers:
        timers.pop().cancel()
