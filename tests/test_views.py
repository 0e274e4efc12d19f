"""Addresses as typed views, without a browser."""

from urllib.parse import parse_qs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ensy_core.generation.examples import OPENING
from ensy_core.ui.address.following import FOLLOWING, resumed
from ensy_core.ui.generation.views import FieldView, SankeyView, SphereView
from ensy_core.ui.guide.chapters import GuideView
from ensy_core.ui.guide.content import LESSONS
from ensy_core.ui.layers.views import LayersView
from ensy_core.ui.manifold.views import GridView, ManifoldView
from ensy_core.ui.semantics.views import AxesView, FeaturesView
from ensy_core.ui.training.views import Word2VecView

KINDS = [
    ManifoldView,
    GridView,
    FieldView,
    SankeyView,
    SphereView,
    LayersView,
    AxesView,
    FeaturesView,
    Word2VecView,
    GuideView,
]
BY_PAGE = {kind.page: kind for kind in KINDS}
TEXTS = (
    st.sampled_from(["", "0", "true", "pca", "GPT-2", "inf", "nan", "-3", "1e999", "0.33", "9" * 400])
    | st.text()
)


def at(kind, query):
    return kind(parse_qs(query, keep_blank_values=True))


@pytest.mark.parametrize("kind", KINDS)
@settings(derandomize=True, max_examples=60, deadline=None)
@given(data=st.data())
def test_any_address_is_a_view_whose_own_address_gives_it_again(kind, data):
    names = st.sampled_from(list(kind.fields))
    view = kind(data.draw(st.dictionaries(names, st.lists(TEXTS, min_size=1, max_size=2))))
    other = kind(data.draw(st.dictionaries(names, st.lists(TEXTS, min_size=1, max_size=1))))
    changed = view.changed(**{name: other[name] for name in other.query()})
    assert all(changed[name] == other[name] for name in other.query())
    for each in (view, changed):
        assert kind(each.query()).differences(each) == []
        assert kind(each.query()).query() == each.query()


@pytest.mark.parametrize(
    ("kind", "query", "expected"),
    [  # as release b682538 wrote them
        (
            ManifoldView,
            "model=GPT-2&words=The+commonest&n=2000&draw=Flat+map&engine=t-SNE&explore=true&perplexity=30.0&k=5",
            {
                "model": "gpt2",
                "words": "common",
                "n": 2000,
                "draw": "flat",
                "engine": "tsne",
                "perplexity": 30,
            },
        ),
        (
            ManifoldView,
            "words=In+context&by=UMAP&follow=bat&depth=3",
            {"words": "context", "by": "umap", "depth": "3"},
        ),
        (
            GridView,
            "show=Stability&models=BERT&models=FacebookAI/roberta-base&score=Continuity&faithful=false&cell=pca:bert",
            {"show": "stability", "models": ("bert", "FacebookAI/roberta-base"), "score": "continuity"},
        ),
        (GridView, "models=", {"models": ()}),
        (FieldView, "prompt=Hi&map=UMAP&from=2&to=20", {"response": "", "map": "umap", "from": 2, "to": 20}),
        (
            SankeyView,
            "compare=true&temperature=0.5&response=",
            {"temperature2": 1, "response": "", "compare": True},
        ),
        (SphereView, "width=12.0&relax=true&exaggeration=1", {"width": 12, "relax": True, "exaggeration": 1}),
        (AxesView, "view=Bias+lens&model=GloVe+6B&vectors=As+stored", {"view": "bias", "vectors": "stored"}),
        (FeaturesView, "sae=a/b/c&versus=queen", {"sae": "a/b/c", "versus": "queen"}),
        (
            Word2VecView,
            "corpus=WikiText-2&epochs=3.0&subsample=0&words=All&map=PCA&epoch=0",
            {"corpus": "wikitext-2", "epochs": 3, "subsample": 0, "words": "all", "epoch": 0, "draft": False},
        ),
        (GuideView, "chapter=Glossary", {"chapter": "glossary"}),
    ],
)
def test_saved_links_open_what_they_did(kind, query, expected):
    view = at(kind, query)
    assert {name: view[name] for name in expected} == expected
    assert set(view.query()) == set(parse_qs(query, keep_blank_values=True))


def test_every_link_of_the_guide_is_understood():
    for step in (step for lesson in LESSONS.values() for step in lesson.steps):
        query = {name: [text] for name, text in step.query.items()}
        assert BY_PAGE[step.page or "manifold"](query).query() == query


def test_what_follows_is_on_every_page_that_it_follows_to():
    for pages, names in FOLLOWING.items():
        assert all(set(names) <= set(BY_PAGE[page].fields) for page in pages)
    visited = {
        "sankey": at(SankeyView, "prompt=A&seed=3&node=0_0_5"),
        "vector_field": at(FieldView, "prompt=B&grid=4"),
    }
    assert resumed(SankeyView, visited).query() == {"prompt": ["B"], "seed": ["3"]}


def test_a_new_prompt_keeps_only_a_typed_response():
    assert SphereView().response == OPENING.response
    assert SphereView().changed(prompt="Hi").response == ""
    typed = SphereView().changed(response=" mine", step=1).changed(prompt="Hi")
    assert (typed.response, typed.step) == (" mine", 0)
    assert SphereView().changed(response=" its", generated=True).changed(prompt="Hi").query() == {
        "prompt": ["Hi"]
    }


def test_axes_that_share_a_name_are_numbered():
    view = at(AxesView, "low=cold&high=hot,+red+hot&kept=cold,+icy+|+hot,+warm")
    assert [axis.name for axis in view.own_axes().values()] == ["cold–hot (2)", "cold–hot"]
    assert view.whole_bank().axes[0].pairs == (("hot", "cold"), ("red hot", "cold"))
