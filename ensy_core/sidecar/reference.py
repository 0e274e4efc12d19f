"""The API's reference as one plain page. FastAPI's own loads its scripts from another site."""

import json
from html import escape
from typing import Any

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>ENSy's HTTP API</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark"><style>
body { font: 17px/1.4 Georgia, serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2 { font: bold 1rem monospace; margin: 2.2rem 0 0 } table { border-collapse: collapse; width: 100% }
td, th { text-align: left; vertical-align: top; padding: .2rem .8rem .2rem 0; border-top: 1px solid #8884 }
td:not(:last-child) { font: .8rem/1.8 monospace; width: 18%; overflow-wrap: anywhere }
</style><h1>ENSy's HTTP API</h1><p>Bodies and answers are JSON; a refusal is 422 with <code>error</code>.
The whole schema is in <a href="openapi.json">openapi.json</a>.</p>"""


def reference(openapi: dict[str, Any]) -> str:
    sections = [_HEAD]
    for path, methods in openapi["paths"].items():
        for method, route in methods.items():
            fields = {each["name"]: each["schema"] for each in route.get("parameters", [])}
            if body := route.get("requestBody"):
                name = body["content"]["application/json"]["schema"]["anyOf"][0]["$ref"].rpartition("/")[2]
                fields |= openapi["components"]["schemas"][name]["properties"]
            about = escape(route.get("description", route["summary"]))
            sections.append(f"<h2>{method.upper()} {escape(path)}</h2><p>{about}</p>{_table(fields)}")
    return "\n".join(sections)


def _table(fields: dict[str, Any]) -> str:
    def row(name: str, field: dict[str, Any]) -> str:
        kinds = " or ".join(dict.fromkeys(kind.get("type", "object") for kind in field.get("anyOf", [field])))
        default = json.dumps(field["default"], ensure_ascii=False)[:60] if "default" in field else ""
        cells = (name, kinds, default, field.get("description", ""))
        return "<tr>" + "".join(f"<td>{escape(cell)}" for cell in cells)

    rows = "".join(row(name, field) for name, field in fields.items())
    return rows and f"<table><tr><th>Field<th>Type<th>Default<th>Meaning{rows}</table>"
