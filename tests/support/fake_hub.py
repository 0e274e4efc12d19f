"""A loopback server that answers as the Hugging Face hub does, from local folders."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants, hf_api

from ensy_core.models import hub

INFO = re.compile(r"/api/(?:models|datasets)/([^/]+/[^/]+)(?:/revision/[^/]+)?")
FILE = re.compile(r"/(?:datasets/)?([^/]+/[^/]+)/resolve/[^/]+/(.+)")


class FakeHub(ThreadingHTTPServer):
    """`repos` maps "owner/name" to a folder. `sent` counts each file's bytes; `cut` files end early."""

    def __init__(self, monkeypatch, scratch):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repos, self.gated, self.cut, self.sent, self.tokens = {}, set(), set(), {}, set()
        self.url = f"http://127.0.0.1:{self.server_port}"
        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(scratch / "hub"))
        monkeypatch.setattr(hf_api.api, "endpoint", self.url)
        monkeypatch.setenv("ENSY_CACHE_DIR", str(scratch / "cache"))
        hub._latest.cache_clear()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.tokens.add(self.headers.get("Authorization"))
        path = unquote(urlsplit(self.path).path)
        found = INFO.fullmatch(path) or FILE.fullmatch(path)
        if not found or found[1] not in self.server.repos:
            return self.reply(401, headers={"X-Error-Code": "RepoNotFound"})
        folder = self.server.repos[found[1]]
        commit = hashlib.sha1(str(folder).encode()).hexdigest()
        if found.re is INFO:
            files = [
                {"rfilename": f.relative_to(folder).as_posix()} for f in folder.rglob("*") if f.is_file()
            ]
            return self.reply(200, json.dumps({"id": found[1], "sha": commit, "siblings": files}).encode())
        if found[1] in self.server.gated:
            return self.reply(401, headers={"X-Error-Code": "GatedRepo"})
        if not (folder / found[2]).is_file():
            return self.reply(404, headers={"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        return self.send_file(found[2], (folder / found[2]).read_bytes(), commit)

    do_HEAD = do_GET

    def send_file(self, name, data, commit):
        headers = {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha1(data).hexdigest()}"'}
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            data = data[int(span[1]) : int(span[2]) + 1 if span[2] else None]
        if self.command == "GET":
            self.server.sent[name] = self.server.sent.get(name, 0) + len(data)
        self.reply(206 if span else 200, data, headers, cut=name in self.server.cut)

    def reply(self, status, body=b"", headers=None, cut=False):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_):
        pass
