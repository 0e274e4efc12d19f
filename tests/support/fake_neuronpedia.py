"""A loopback server that answers as Neuronpedia's API does."""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SOURCE = "gemma-2-2b/20-gemmascope-res-16k"
EVERYWHERE, BOS_ONLY = 1, 2  # features that fire on every text, and on its BOS alone


class FakeNeuronpedia(ThreadingHTTPServer):
    """`asked` lists texts and feature numbers. `odd` maps one to (status, body). Past `allowance`, 429."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked, self.keys, self.odd, self.allowance = [], set(), {}, 10_000
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def own_feature(text):
    return 1000 + zlib.crc32(text.encode()) % 15_000


def entry(index, values, explained=True):
    neuron = {"neuron": {"explanations": [{"description": f"about {index}"}]}} if explained else {}
    return {
        "layer": SOURCE.split("/")[1],
        "index": str(index),
        "values": values,
        "maxValue": max(values),
        **neuron,
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index = int(self.path.rpartition("/")[2])
        self.answer(index, {"index": str(index), "explanations": [{"description": f"about {index}"}]})

    def do_POST(self):
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/api/search-all" or "sortIndexes" not in query or query["numResults"] > 100:
            return self.reply(500, "")
        model, layer = SOURCE.split("/")
        if query["modelId"] != model or query["sourceSet"] not in layer:
            return self.reply(404, "")
        if query["selectedLayers"] != [layer]:
            return self.reply(500, json.dumps({"error": "No inference host for this layer"}))
        # The text is tokenised as it is sent, so without its space a word falls into other tokens.
        text = query["text"][1:] if query["text"].startswith(" ") else f"bare {query['text']}"
        result = [
            entry(BOS_ONLY, [900, 0]),
            entry(EVERYWHERE, [0, 80]),
            entry(own_feature(text), [500, 30]),
            entry(ord(text[0]), [0, 10], explained=False),
        ]
        return self.answer(text, {"tokens": ["<bos>", text], "result": result})

    def answer(self, item, tree):
        with self.server.lock:
            self.server.asked.append(item)
            self.server.keys.add(self.headers.get("x-api-key"))
            self.server.allowance -= 1
            allowed = self.server.allowance >= 0
        self.reply(*(self.server.odd.get(item, (200, json.dumps(tree))) if allowed else (429, "")))

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
