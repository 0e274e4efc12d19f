"""Sankey: many sampled continuations of a prompt, flowing from token to token."""

from ensy_core.generation.swarm import MOST_SEED, MOST_STEPS, ROWS, Swarm
from ensy_core.tasks.generation.swarm import SwarmRequest
from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.generation.method import SANKEY
from ensy_core.ui.generation.pictures import sankey_picture
from ensy_core.ui.generation.prompt import REMEMBERED, prompt_controls, rewrite
from ensy_core.ui.generation.showing import downloads, wait_for_each
from ensy_core.ui.pickers import whole_number
from ensy_core.ui.scenes import scene
from ensy_core.ui.shell import heading, how_it_works


def main() -> None:
    say = heading("Sankey")
    sides, more = prompt_controls("sankey")
    settings = {
        "particles": more.slider("Particles", 10, 5000, 200, 10, key="particles", bind="query-params"),
        "steps": more.slider("Steps", 1, MOST_STEPS, 8, key="steps", bind="query-params"),
        "rows": more.slider("Tokens named in a column", 1, 24, ROWS, key="rows", bind="query-params"),
        "seed": whole_number(more, "Seed", 0, MOST_SEED, 0, key="seed"),
    }
    how_it_works(SANKEY)

    requests = [SwarmRequest(**side.fields | settings, temperature=side.temperature) for side in sides]
    swarms = wait_for_each(requests)
    sentence, data = sankey_picture(swarms)
    say(sentence)
    view = scene("sankey", data, remember=(*REMEMBERED, "order", "node", "length"))
    if "token" in view.event:
        append(swarms, **view.event)

    formats = {"Commonest continuations (CSV)": ".csv", "Every particle (JSON)": ".json"}
    bands = csv_export(
        "sankey-bands",
        lambda: [row for side, swarm in zip("AB", swarms, strict=False) for row in swarm.band_table(side)],
    )
    export_menu({"Bands (CSV)": bands} | downloads("sankey", requests, formats), view, requests)


def append(swarms: list[Swarm], side: int, step: int, token: int) -> None:
    """The path joins the text that the model read, so after a chat template it continues the answer."""
    path = next(band.path for band in swarms[side].columns[step].bands if band.token == token)
    prompts = {key: swarm.text for key, swarm in zip(("prompt", "prompt2"), swarms, strict=False)}
    prompts[list(prompts)[side]] += path
    rewrite(**prompts, response="", chat=False)


main()
