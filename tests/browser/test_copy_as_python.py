import pytest
from playwright.sync_api import expect

VIEWS = {
    "/?model=GPT-2&engine=PCA": "GPT-2, PCA, N = 438",
    "/metrics_grid?show=Agreement": "GPT-2 and BERT share",
    "/vector_field?temperature=0.5": "probability",
    "/sankey": "",
    "/thought_sphere": "probability",
    "/semantic_axes?word=violin": "violin",
    "/features": "",
    "/word2vec": "'epoch': 10",
}


@pytest.mark.parametrize(("path", "printed"), VIEWS.items())
def test_each_views_script_runs(visit, capsys, tmp_path, monkeypatch, path, printed):
    page = visit(path)
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_test_id("stCode")).to_contain_text("ensy.run(request)")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(page.get_by_test_id("stCode").locator("code").text_content(), names)
    assert printed in capsys.readouterr().out
    assert names["request"].table(names["result"])
    assert (tmp_path / "layout.html").exists() == path.startswith("/?")
