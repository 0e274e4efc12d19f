"""A loopback server that answers as the Hugging Face hub does, from local folders."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants, hf_api

from ensy_core.models import hub

INFO = re.compile(r"/api/(?:models|datasets)/([^/]+/[^/]+)(?:/revision/(?P<revision>.+))?")
FILE = re.compile(r"(?:/datasets)?/([^/]+/[^/]+)/resolve/(?P<revision>[^/]+)/(?P<file>.+)")


class FakeHub(ThreadingHTTPServer):
    """`repos` maps "owner/name" to a folder. `sent` counts each file's bytes; `cut` files end early.

    Weights are redirected to the `storage`, which answers under another host name. With Xet on, the hub
    describes them instead. `requests` counts those that the hub rations, and `busy` maps a part of a path to
    the statuses that its next requests get.
    """

    def __init__(self, monkeypatch, scratch):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repos, self.gated, self.cut, self.sent, self.tokens = {}, set(), set(), {}, set()
        self.requests, self.busy, self.storage_tokens, self.branches = 0, {}, set(), {}
        self.url, self.storage = (f"http://{host}:{self.server_port}" for host in ("127.0.0.1", "localhost"))
        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(scratch / "hub"))
        monkeypatch.setattr(hf_api.api, "endpoint", self.url)
        monkeypatch.setenv("ENSY_CACHE_DIR", str(scratch / "cache"))
        hub._commit.cache_clear()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, stored = unquote(urlsplit(self.path).path), self.headers["Host"].startswith("localhost")
        (self.server.storage_tokens if stored else self.server.tokens).add(self.headers.get("Authorization"))
        self.server.requests += not stored
        for part, statuses in self.server.busy.items():
            if part in f"{self.command} {'storage' * stored}{path}" and statuses:
                return self.reply(statuses.pop(0), headers={"Retry-After": "0"})
        if path == "/xet-read-token":
            access = {"Cas-Url": self.server.storage, "Access-Token": "xet", "Token-Expiration": 2**32}
            return self.reply(200, b"{}", {f"X-Xet-{name}": value for name, value in access.items()})
        found = INFO.fullmatch(path) or FILE.fullmatch(path)
        if not found or found[1] not in self.server.repos:
            return self.reply(401, headers={"X-Error-Code": "RepoNotFound"})
        branches = {"main": self.server.repos[found[1]], **self.server.branches}
        commits = {hashlib.sha1(str(folder).encode()).hexdigest(): folder for folder in branches.values()}
        if not (folder := (branches | commits).get(found["revision"] or "main")):
            return self.reply(404, headers={"X-Error-Code": "RevisionNotFound"})
        commit = next(commit for commit in commits if commits[commit] == folder)
        if found.re is INFO:
            files = [
                {"rfilename": f.relative_to(folder).as_posix()} for f in folder.rglob("*") if f.is_file()
            ]
            return self.reply(200, json.dumps({"id": found[1], "sha": commit, "siblings": files}).encode())
        if found[1] in self.server.gated:
            return self.reply(401, headers={"X-Error-Code": "GatedRepo"})
        if not (folder / found["file"]).is_file():
            return self.reply(404, headers={"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        data = (folder / found["file"]).read_bytes()
        if found["file"].endswith(".safetensors") and not stored:
            return self.point_to_storage(data, commit)
        return self.send_file(found["file"], data, commit)

    do_HEAD = do_GET

    def point_to_storage(self, data, commit):
        digest = hashlib.sha256(data).hexdigest()
        headers = {"X-Repo-Commit": commit, "X-Linked-Etag": f'"{digest}"', "X-Linked-Size": len(data)}
        if "xet-fileinfo" not in self.headers.get("Accept", ""):
            return self.reply(302, headers=headers | {"Location": self.server.storage + self.path})
        xet = {"X-Xet-Hash": digest, "X-Xet-Refresh-Route": f"{self.server.url}/xet-read-token"}
        return self.reply(200, headers=headers | xet)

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
