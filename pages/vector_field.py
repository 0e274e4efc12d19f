"""Vector Field: where each token on a map of the vocabulary would lead next."""

from ensy_core.generation.field import GRID, MOST_GRID
from ensy_core.tasks.generation.field import FieldRequest
from ensy_core.ui.exports import export_menu
from ensy_core.ui.fetching import OnPage
from ensy_core.ui.generation.field import chosen_layers, frames_request
from ensy_core.ui.generation.method import FIELD
from ensy_core.ui.generation.pictures import field_picture
from ensy_core.ui.generation.prompt import REMEMBERED, prompt_controls
from ensy_core.ui.generation.showing import chosen_step, downloads, wait_for_each
from ensy_core.ui.pickers import choice
from ensy_core.ui.scenes import scene
from ensy_core.ui.shell import heading, how_it_works, notes


def main() -> None:
    say = heading("Vector Field")
    sides, more = prompt_controls("field")
    settings = {
        "projection": choice(more.radio, "Map", {"pca": "PCA", "umap": "UMAP"}, "map", horizontal=True),
        "grid": more.slider("Grid", 2, MOST_GRID, GRID, key="grid", bind="query-params"),
    }
    how_it_works(FIELD)

    fields = wait_for_each([frames_request(side, number, settings) for number, side in enumerate(sides)])
    first = fields[0]
    settings |= chosen_layers(first.layers)
    requests = [
        FieldRequest(**side.fields | settings, temperature=side.temperature, step=chosen_step(field))
        for side, field in zip(sides, fields, strict=True)
    ]
    sentence, data = field_picture(requests, fields, OnPage())
    say(sentence)
    view = scene("field", data, remember=(*REMEMBERED, "from", "to", "arrows"))

    formats = {"Arrows (CSV)": ".csv", "Everything (JSON)": ".json"}
    export_menu(downloads("field", requests, formats), view, requests)
    filled = f"{len(first.source_ids)} of {first.grid**2} vertices have a token near them"
    notes([f"{first.projection.upper()} of {len(data['coords']):,} tokens; {filled}."])


main()
