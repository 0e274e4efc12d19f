import csv
import json

from playwright.sync_api import expect
from support.browser import blue_pixels_in_png, choose, running_app

from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.results import run


def download(page, label):
    with page.expect_download() as saved:
        page.get_by_role("button", name=label).click()
    return saved.value.path().read_text("utf-8-sig")


def test_a_deep_link_as_the_first_request_works_with_no_cache_and_no_network(visit, tmp_path):
    with running_app(HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path)) as app:
        page = visit("/metrics_grid?k=5&faithful=false", url=app.url)
        expect(page.locator(".cell .values")).to_have_count(12)
        scores = {e: run(ProjectRequest(model="gpt2", engine=e)).quality.q_nx[5] for e in ("tsne", "pca")}
        expect(page.get_by_role("group", name="GPT-2, PCA")).to_contain_text(f"Q{scores['pca']:.3f}")
        best = page.get_by_role("group", name="GPT-2, t-SNE").locator(".best")
        assert f"Q{scores['tsne']:.3f}" in best.all_text_contents()

        page.get_by_role("button", name="Thesis").click()
        expect(page.locator(".failure")).to_have_count(2)
        expect(page.locator(".failure").last).to_contain_text("Gemma 2B is not on this machine")
        expect(page.locator(".cell .values")).to_have_count(4)

        page.get_by_role("group", name="BERT, Isomap").get_by_role("button", name="Fly").click()
        expect(page.locator(".scores h3")).to_have_text("Whole layout at K = 5")
        expect(page.locator(".ensy-heading")).to_contain_text("Isomap")


def test_details_exports_and_the_ablation(visit):
    page = visit("/metrics_grid?pca_nc=true&faithful=false")
    expect(page.locator(".cell.apart .values")).to_have_count(3)
    expect(page.locator(".cell.apart .best")).to_have_count(0)
    page.get_by_role("button", name="Export").click()
    rows = list(csv.DictReader(download(page, "(CSV)").splitlines()))
    records = json.loads(download(page, "(JSON)"))
    assert (len(rows), len(records)) == (15 * 50, 15)
    assert {row["engine"] for row in rows if row["ablation"] == "True"} == {"pca_nc"}
    assert (
        float(rows[9]["q_nx"])
        == records[0]["metrics"]["q_nx"]["10"]
        == run(ProjectRequest()).quality.q_nx[10]
    )
    assert rows[0]["dataset_hash"] == records[0]["meta"]["dataset_hash"]
    page.keyboard.press("Escape")
    page.get_by_role("group", name="SmolLM2, UMAP").get_by_role("button", name="Details").click()
    expect(page.get_by_role("dialog").locator(".hm image")).to_be_visible()
    expect(page.get_by_role("dialog").locator(".gl-container canvas")).to_be_visible()


def test_another_model_fills_in_on_the_shared_words(visit):
    page = visit("/metrics_grid?models=BERT&models=google-t5/t5-small&faithful=false")
    expect(page.locator(".cell .values")).to_have_count(8, timeout=240_000)  # UMAP may compile first
    count = int(page.locator(".ensy-heading p").inner_text().split("N = ")[1].split()[0])
    assert 300 < count < 438
    page.get_by_role("group", name="BERT, PCA").get_by_role("button", name="Fly").click()
    expect(page.locator(".ensy-heading")).to_contain_text(f"BERT: {count} points")


def test_the_other_panels_open_on_shipped_results(visit):
    page = visit("/metrics_grid")
    expect(page.locator(".verdict")).to_contain_text("Faithful keeps up to")
    assert blue_pixels_in_png(page) > 3000
    for panel, lines in {"Anisotropy": 18, "Stability": 9}.items():
        choose(page, "Show", panel)
        expect(page.locator(".scatterlayer .trace")).to_have_count(lines)
    choose(page, "Show", "Agreement")
    expect(page.locator(".stPlotlyChart").get_by_text("100%")).to_have_count(3)
