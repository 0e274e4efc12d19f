"""Vector Field: where each token on a map of the vocabulary would lead next."""

from ensy_core.generation.field import GRID, MOST_GRID
from ensy_core.sidecar.tasks.field import FieldRequest
from ensy_core.sidecar.tasks.token_map import TokenMapRequest
from ensy_core.ui.exports import export_menu
from ensy_core.ui.generation.field import chosen_layers, frames_request
from ensy_core.ui.generation.method import FIELD
from ensy_core.ui.generation.prompt import REMEMBERED, prompt_controls
from ensy_core.ui.generation.showing import chosen_step, contrast_of, downloads, wait_for_each
from ensy_core.ui.pickers import choice
from ensy_core.ui.scenes import scene
from ensy_core.ui.shell import heading, how_it_works, notes
from ensy_core.ui.waiting import wait_for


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
    token_map = wait_for(
        TokenMapRequest.model_validate({"model": first.model, "projection": first.projection}), "map"
    )
    layers = chosen_layers(first.layers)
    about = "of the probability moved, for the average source."
    contrast = contrast_of(sides, fields, about, **settings, to_layer=layers["to_layer"] or first.layers)
    say(f"If each token on this map came next, where would {first.title} go from there?")
    data = {
        "name": "field",
        "title": first.title,
        "results": fields,
        "coords": token_map.coords,
        "contrast": contrast,
    }
    view = scene("field", data, remember=(*REMEMBERED, "from", "to", "arrows"))

    numbers = [
        FieldRequest(**side.fields | settings | layers, temperature=side.temperature, step=chosen_step(field))
        for side, field in zip(sides, fields, strict=True)
    ]
    export_menu(
        downloads("field", numbers, {"Arrows (CSV)": ".csv", "Everything (JSON)": ".json"}), view, numbers
    )
    filled = f"{len(first.source_ids)} of {first.grid**2} vertices have a token near them"
    notes([f"{first.projection.upper()} of {len(token_map.coords):,} tokens; {filled}."])


main()
