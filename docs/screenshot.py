"""Regenerates the README's picture: `python docs/screenshot.py`."""

import io
import sys
from pathlib import Path

from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.browser import chromium, open_page, running_app
from support.views import at_rest

VIEWS = ["?engine=t-SNE&word=money", "thought_sphere?", "layers?", "vector_field?", "sankey?"]
VIEWS += ["layers?show=attention", "metrics_grid?", "semantic_axes?", "word2vec?"]
WIDTH, HEIGHT, ACROSS = 1120, 660, 3

sheet = Image.new("RGB", (ACROSS * WIDTH, len(VIEWS) // ACROSS * HEIGHT))
with running_app() as app, chromium() as browser:
    for at, view in enumerate(VIEWS):
        options = {"dark": True, "viewport": {"width": WIDTH, "height": HEIGHT}, "reduced_motion": "reduce"}
        page = at_rest(open_page(browser, f"{app.url}/{view}&present=framed", **options))
        sheet.paste(Image.open(io.BytesIO(page.screenshot())), (at % ACROSS * WIDTH, at // ACROSS * HEIGHT))
        page.context.close()
sheet.resize((sheet.width * 2 // 3, sheet.height * 2 // 3)).save(
    Path(__file__).with_name("views.webp"), quality=85
)
