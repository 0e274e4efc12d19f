"""What Community Cloud is reported to put before an app: a sandboxed frame and a proxy with a prefix."""

import re
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

PREFIX = b"/~/+"
REQUEST = re.compile(rb"([A-Z]+) (/\S*) HTTP/1")
FRAME = b"""HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n
<link rel="icon" href="data:,">
<iframe name="app" src="/~/+/" style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"
 sandbox="allow-scripts allow-same-origin allow-forms allow-downloads allow-popups"></iframe>"""


class Proxy(ThreadingTCPServer):
    """`strays` lists the requests that left out the prefix."""

    daemon_threads = True

    def __init__(self, app_port):
        super().__init__(("127.0.0.1", 0), Handler)
        self.app_port, self.strays = app_port, []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.app_port)) as app:
            threading.Thread(target=self.answer, args=(app,), daemon=True).start()
            while data := self.request.recv(65536):
                if line := REQUEST.match(data):
                    if line[2] == b"/":
                        return self.request.sendall(FRAME)
                    if not line[2].startswith(PREFIX):
                        return self.server.strays.append(line[2])
                    data = data.replace(PREFIX, b"", 1)
                app.sendall(data)
        return None

    def answer(self, app):
        with suppress(OSError):
            while data := app.recv(65536):
                self.request.sendall(data)
            self.request.shutdown(socket.SHUT_RDWR)
