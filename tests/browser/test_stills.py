"""SVG, PDF and PNG: the scenes' own picture, with text as text and marks as vectors."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from support.views import at_rest, exported

import ensy_core as ensy
from ensy_core.ui.offline import STILL_SIZE, standalone_page

ask = ensy.request
SVG = "{http://www.w3.org/2000/svg}"


def parts(file):
    """Its text, and how many paths and images it has."""
    root = ElementTree.parse(file).getroot()
    text = " ".join("".join(part.itertext()) for part in root.iter(f"{SVG}text"))
    return text, len([*root.iter(f"{SVG}path")]), len([*root.iter(f"{SVG}image")])


@pytest.mark.parametrize(
    ("path", "said", "paths", "images"),
    [
        ("/?word=money&k=5&draw=Flat+map", "K = 5", 438, 0),
        ("/metrics_grid", "Isomap", 438 * 12, 0),
        ("/metrics_grid?show=Agreement", "100%", 9, 0),
        ("/vector_field?temperature=0.5", "0.50", 600, 1),  # 49,152 tokens of dust
        ("/sankey", "young", 200, 0),
        ("/thought_sphere", "The next token", 5, 1),
        ("/layers", "London", 20, 0),
        ("/semantic_axes?word=violin", "piano", 50, 0),
        ("/features", "monarch", 0, 0),
        ("/word2vec", "Trustworthiness", 4000, 0),
    ],
)
def test_each_pages_export_offers_svg(visit, path, said, paths, images):
    text, *found = parts(exported(at_rest(visit(path)), "(SVG)"))
    assert (said in text, "PNG" in text, "Click" in text) == (True, False, False)
    assert (found[0] >= paths, found[1]) == (True, images)


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("L").reduce(8), float)


@pytest.mark.parametrize(("task", "view"), [("project", {"show": "none"}), ("swarm", {}), ("wander", {})])
def test_the_vectors_look_as_the_canvases_do(browser, tmp_path, task, view):
    """The reference is the same page with its ordinary pens and WebGL, in the still page's layout."""
    figure = ensy.figure(ask(task, prompt="The tide came") if task == "swarm" else ask(task), view=view)
    figure.save(tmp_path / "a.png")
    html = standalone_page(figure._view, figure.title, figure.sentence)
    (file := tmp_path / "live.html").write_text(html, "utf-8")
    size = dict(zip(("width", "height"), STILL_SIZE, strict=True))
    with browser.new_context(viewport=size, device_scale_factor=2, reduced_motion="reduce") as context:
        (page := context.new_page()).goto(file.as_uri())
        page.evaluate("window.drawn")
        page.evaluate("document.documentElement.dataset.still = ''")
        page.locator(".root").evaluate("root => root.classList.add('still')")
        page.locator(".root").evaluate("root => root.querySelector('.stage')?.stage.invalidate()")
        page.evaluate("async () => { for (let n = 0; n < 20; n++) await new Promise(requestAnimationFrame) }")
        live = pixels(page.screenshot())
    traced = pixels((tmp_path / "a.png").read_bytes())

    def likeness(shift):
        return np.corrcoef(np.roll(traced, shift, axis=0)[:170].ravel(), live[:170].ravel())[0, 1]

    assert likeness(0) > 0.75 > likeness(3)  # which words get labels depends on earlier frames


def test_a_result_is_drawn_with_its_own_numbers_at_any_temperature(tmp_path):
    sphere = ensy.thought_sphere("distilgpt2", "The lighthouse keeper opened the", 0.73)
    ensy.figure(sphere).save(tmp_path / "a.pdf", size=(900, 600))
    (page,) = PdfReader(tmp_path / "a.pdf").pages
    shares = [f"{100 * p:#.3g}%" for p in sphere.probabilities[sphere.peak_ids[:5]]]
    assert all(said in page.extract_text() for said in ["0.73", "door", *shares])
    assert (round(page.mediabox.width), len(page.images)) == (675, 1)  # points; the lit surface


def test_labels_stay_text_and_the_command_draws_too(cli, tmp_path):
    labels = ["</text><script>", "a & b", "bell\a", "שלום", "]]>"]
    ensy.write_vectors(ensy.make_space(labels, np.eye(5) + np.arange(5)), tmp_path / "odd.npz")
    cli("project", tmp_path / "odd.npz", "pca", "--out", tmp_path / "odd.svg")
    text = parts(tmp_path / "odd.svg")[0]
    assert all(label.replace("\a", "\ufffd") in text for label in labels)


def test_what_cannot_be_saved_is_refused(tmp_path):
    figure = ensy.figure(ask("project"))
    for name, size, cause in [
        ("a.eps", None, "saved as"),
        ("a.svg", (300, 200), "size"),
        ("a.html", (900, 600), "size"),
    ]:
        with pytest.raises(ensy.EnsyError, match=cause):
            figure.save(tmp_path / name, size)
