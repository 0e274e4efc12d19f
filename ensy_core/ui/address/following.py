"""What a visitor finds on going to another page by the menu."""

from collections.abc import Mapping

from ensy_core.ui.address.view import View

_SIDE = ("model", "prompt", "temperature", "top_k", "top_p", "min_p", "repetition_penalty")
_PROMPT = [*_SIDE, *(f"{name}2" for name in _SIDE), "response", "generated", "chat", "compare"]
_PROMPT += ["steer", "toward", "away", "strength", "steer_layer", "random"]
FOLLOWING = {  # pages, and the fields that follow a visitor among them
    ("vector_field", "sankey", "thought_sphere", "layers"): _PROMPT,
    ("semantic_axes", "features"): ["word"],
    ("manifold", "metrics_grid"): ["list", "only", "texts", "k"],
}


def resumed[V: View](kind: type[V], visited: Mapping[str, View]) -> V:
    """The page as it was left, with what follows from its relatives. `visited` ends with the latest."""
    view = kind(visited[kind.page].query() if kind.page in visited else {})
    view = view.changed(talk=[*visited.values()][-1]["talk"], present=None, slide=None)
    for pages, names in FOLLOWING.items():
        if kind.page in pages and (relatives := [other for other in visited if other in pages]):
            latest = visited[relatives[-1]]
            if {*latest.query(), *view.query()} & {*names}:  # else each page keeps its own opening example
                view = view.changed(**{name: latest[name] for name in names})
    return view
