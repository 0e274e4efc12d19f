"""Whatever a visitor does, a stranger at the same address sees the same, and the export holds its numbers."""

import os
import random
import time

import pytest
from support.browser import choose
from support.views import at_rest, exported_rows, find, flip, is_exportable, seen, slide, turn_to, write

STEPS = int(os.environ.get("ENSY_WALK_STEPS", 16))
SEEDS = range(int(os.environ.get("ENSY_WALKS", 2)))
PROMPTS = ["The tide came", "Él dijo: «hola»", "a & b = 100%?", "猫が"]
WORDS = ["river", "money", "bank", "cold"]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def turn(page, draw):
    page.locator(".stage > canvas").first.press(draw.choice(["ArrowLeft", "Shift+ArrowUp", "+"]))
    time.sleep(0.8)  # the camera is written once it rests


def click_one(page, draw, selector):
    if found := page.locator(selector).all():
        draw.choice(found).click()


PROMPTED = [
    lambda page, draw: write(page, "Prompt", draw.choice(PROMPTS)),
    lambda page, draw: write(page, "Response", draw.choice([" in and out", ""])),
    lambda page, draw: choose(page, "Model", draw.choice(["DistilGPT-2", "SmolLM2"])),
    lambda page, draw: slide(page, "Temperature", draw.choice([0, 0.35, 1, 1.6])),
    lambda page, draw: flip(page, "Compare, and more", "Compare"),
    lambda page, draw: click_one(page, draw, ".pane:not([hidden]) button.token"),
    turn,
]
ACTS = {
    "Manifold": [
        lambda page, draw: choose(page, "Model", draw.choice(["BERT", "GPT-2", "SmolLM2"])),
        lambda page, draw: (
            page.get_by_test_id("stSidebar").get_by_text(draw.choice(["PCA", "t-SNE"]), exact=True).click()
        ),
        lambda page, draw: (find(page, draw.choice(WORDS[1:3])), time.sleep(0.8)),
        lambda page, draw: slide(page, "K", draw.randrange(50)),
        lambda page, draw: press(page, draw.choice(["Thermal", "Kept", "Category"])),
        turn,
    ],
    "Metrics Grid": [
        lambda page, draw: slide(page, "K", draw.randrange(50)),
        lambda page, draw: page.get_by_test_id("stSidebar").get_by_text("Faithful").click(),
        lambda page, draw: click_one(page, draw, "button:text('Fly →')"),
    ],
    "Vector Field": [*PROMPTED, lambda page, draw: slide(page, "To layer", draw.choice([2, 5, 6]))],
    "Sankey": [*PROMPTED, lambda page, draw: press(page, draw.choice(["By token id", "By probability"]))],
    "Thought Sphere": [*PROMPTED, lambda page, draw: slide(page, "Exaggeration", draw.choice([1, 2.5]))],
    "Semantic Axes": [
        lambda page, draw: write(page, "Word", draw.choice(WORDS)),
        lambda page, draw: click_one(page, draw, ".near .word"),
        lambda page, draw: click_one(page, draw, ".axis"),
        lambda page, draw: choose(page, "View", draw.choice(["One word", "Two words", "Analogy"])),
    ],
    "Word2Vec": [
        lambda page, draw: slide(page, "Epoch", draw.randrange(11)),
        lambda page, draw: press(page, draw.choice(["Neighbours", "Analogy"])),
        lambda page, draw: click_one(page, draw, ".answer .link"),
    ],
}


def on_picture(page, script):
    return page.locator(".desk").evaluate(
        f"({{desk}}) => {{ const {{picture}} = desk.panes[0]; return {script} }}"
    )


def check_export(page, title):
    if title == "Manifold":
        k = page.get_by_role("slider", name="K", exact=True).get_attribute("aria-valuetext")
        kept = [float(row[f"q_nx_{k}"]) for row in exported_rows(page, "Points and local")]
        shown = page.locator(".stage").evaluate("({manifold: m}, k) => m.data.curves.q_nx[k - 1]", int(k))
        assert sum(kept) / len(kept) == pytest.approx(shown, abs=1e-3)
    elif title == "Vector Field":
        shown = on_picture(page, "picture.targets.map(([{p}]) => p)")
        rows = exported_rows(page, "Arrows (CSV)")
        firsts = {row["source_id"]: float(row["probability"]) for row in reversed(rows)}
        assert sorted(firsts.values()) == pytest.approx(sorted(shown), rel=5e-3)
        assert rows[0]["to_layer"] == page.get_by_role("slider", name="To layer").input_value()
    elif title == "Sankey":
        shown = on_picture(page, "desk.data.results[0].continuations.at(-1)[0].text")
        assert exported_rows(page, "Commonest")[0]["continuation"].lstrip("'") == shown.lstrip("'")
    elif title == "Thought Sphere":
        top = float(exported_rows(page, "Peaks (CSV)")[0]["probability"])
        assert top == pytest.approx(on_picture(page, "picture.peaks[0].p"), rel=5e-3)
    elif title == "Semantic Axes" and page.locator(".wander").count():
        *_, strongest = exported_rows(page, "This view's numbers")[0].values()
        shown = page.locator(".axis .mono").first.inner_text().replace("−", "-").rstrip("*")
        assert float(strongest) == pytest.approx(float(shown), abs=0.006)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_stranger_at_the_address_sees_the_same(visit, app, seed):
    draw, page, done = random.Random(seed), at_rest(visit(["/sankey", "/"][seed % 2])), []
    for _ in range(STEPS):
        title = page.locator(".ensy-heading h1").inner_text()
        can = page.evaluate("({back: navigation.canGoBack, forward: navigation.canGoForward})")
        moves = {"act": 6, "page": 2, "back": 3 * can["back"], "forward": 3 * can["forward"], "reload": 0.6}
        (move,) = draw.choices(list(moves), moves.values())
        if move == "act":
            entries = page.evaluate("navigation.currentEntry.index")
            (act := draw.choice(ACTS[title]))(page, draw)
            move = f"{title} {ACTS[title].index(act)}"
            assert at_rest(page).evaluate("navigation.currentEntry.index") <= entries + 1, (done, move)
        elif move == "page":
            turn_to(page, draw.choice([other for other in ACTS if other != title]))
        elif move == "reload":
            page.reload()
        else:
            for _ in range(draw.choice([1, 1, 3])):  # without waiting
                page.evaluate(f"navigation.canGo{move.title()} && history.{move}()")
                time.sleep(draw.uniform(0.02, 0.15))
        done.append((move, at_rest(page).url))

        stranger = at_rest(visit(page.url.removeprefix(app.url)))
        assert (stranger.url, seen(stranger)) == (page.url, seen(page)), "\n".join(map(str, done))
        stranger.goto("about:blank")
        assert is_exportable(page), done
        check_export(page, page.locator(".ensy-heading h1").inner_text())
