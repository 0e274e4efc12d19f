"""Each figure and word that a lesson quotes is worked out again, from the view that its step links to."""

import re

import ensy_core as ensy
from ensy_core.generation.examples import MODEL, OPENING
from ensy_core.tasks.generation.next_tokens import NextTokensRequest
from ensy_core.tasks.generation.steering import SteeringRequest
from ensy_core.tasks.generation.swarm import SwarmRequest
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.results import run
from ensy_core.tasks.training.word2vec import TrainRequest
from ensy_core.tasks.training.word2vec_ask import AskRequest
from ensy_core.ui.generation.views import SphereView
from ensy_core.ui.guide.content import LESSONS
from ensy_core.ui.layers.views import LayersView
from ensy_core.ui.semantics.views import AxesView


def says(step, *phrases):
    text = " ".join([step.text, step.question, step.answer]).replace("−", "-")
    assert [phrase for phrase in phrases if phrase.replace("␣", "") not in text] == []


def quoted(step):
    return re.findall("`(.+?)`", step.answer)


def test_projections():
    steps = LESSONS["projections"].steps
    first, pca, faithful, last = (run(ProjectRequest(engine=s.query.get("engine", "umap"))) for s in steps)
    kept = [f"{10 * each.quality.q_nx[10]:.1f}" for each in (first, pca, faithful)]
    says(steps[0], f"{len(first.labels)} words", f"Only {kept[0]}")
    says(steps[2], f"{kept[2]} of 10, against {kept[1]}")
    says(
        steps[3], f"{last.dimensions} dim", f"is {last.silhouette_original:.3f}", f"is {last.silhouette:.3f}"
    )

    row = pca.labels.index(steps[1].query["word"])
    real, seen = (
        [pca.labels[i] for i in s.indices[row, :10]] for s in (pca.quality.original, pca.quality.layout)
    )
    says(steps[1], f"keeps {len(set(real) & set(seen))} of 10")
    assert quoted(steps[1]) == real[:3]
    assert "bank" in set(seen) - set(real)


def test_temperature():
    plain, cool, many, greedy = LESSONS["temperature"].steps

    def favourite(temperature):
        sphere = ensy.thought_sphere(MODEL, OPENING.prompt, temperature=float(temperature))
        return f"`{sphere.labels[sphere.probabilities.argmax()]}`", f"{sphere.probabilities.max():.1%}"

    says(plain, OPENING.prompt, *favourite(1))
    says(cool, *favourite(cool.query["temperature"]), *favourite(2))
    swarm = run(SwarmRequest(**vars(OPENING)))
    says(many, f"only {swarm.continuations[-1][0].count} of the {swarm.particles}")
    (story,) = run(SwarmRequest(**vars(OPENING), temperature=greedy.query["temperature"])).continuations[-1]
    says(greedy, f"“{story.text.strip()}”")


def opened(kind, step):
    return kind({name: [text] for name, text in step.query.items()})


def test_layers():
    by_layer, carried, mover, off = LESSONS["layers"].steps
    lens = run(opened(LayersView, by_layer).lenses()[0])
    rome, london, paris = (lens.labels[id] for id in lens.top_ids[9:12, -1, 0])
    says(by_layer, f"`{rome}` at layer 9, `{london}` at 10 and `{paris}` at 11")
    last = run(opened(LayersView, carried).trace()).recovered[:, -1]
    says(carried, f"{last[8]:.0%} at layer 8, and {last[11]:.0%} at layer 11")
    found = ensy.attention("gpt2", mover.query["prompt"])
    looks = found.weights[9, 9, -1, 1:]
    says(mover, f"`{found.labels[found.prompt_ids[1 + looks.argmax()]]}`, with {looks.max():.0%}")
    heads = run(opened(LayersView, off).heads()[0])
    says(
        off,
        f"`{heads.labels[heads.next_ids[0]]}`",
        f"from {heads.next_plain[0]:.1%} to {heads.next_off[0]:.1%}",
    )


def test_steering():
    sea, sad, control, strong = LESSONS["steering"].steps

    def both(step):
        return [run(each.recast(NextTokensRequest)) for each in opened(SphereView, step).requests()]

    plain, steered = both(sea)
    *places, usual = (f"␣{word}" for word in quoted(sea))
    assert (set(places), usual) == (
        {steered.labels[id] for id in steered.ids[:2]},
        plain.labels[plain.ids[0]],
    )
    plain, steered = both(sad)
    gains = (steered.probabilities - plain.probabilities).argmax()
    says(sad, f"`{steered.labels[gains]}`, which reaches {steered.probabilities[gains]:.1%}")
    random, steered = both(control)
    fun = next(id for id, label in steered.labels.items() if label == "␣fun")
    says(control, f"has {steered.probabilities[fun]:.1%} when")
    assert random.probabilities[fun] < 0.03
    pushed, usual, _ = run(opened(SphereView, strong).requests()[1].recast(SteeringRequest)).texts
    assert pushed.perplexity > 2.5 * usual.perplexity


def test_bias():
    king, doctor, jobs, control = LESSONS["bias"].steps
    words = ensy.word_space("gpt2")
    (first, high), (second, low) = ensy.analogy(words, "king", "man", "woman", k=2, keep_inputs=True)
    says(king, f"`{first}` itself", f"answer is `{second}`", f"{high:.2f} against {low:.2f}")
    answers = [word for word, _ in ensy.analogy(words, doctor.query["word"], "man", "woman")]
    says(doctor, f"`{answers[0]}` comes first", f"number {answers.index('nurse') + 1}")

    biased, neutral = (
        run(AxesView({name: [text] for name, text in step.query.items()}).request())
        for step in (jobs, control)
    )
    leans = biased.x | biased.y
    assert quoted(jobs) == [min(leans, key=leans.get)] == [max(leans, key=lambda word: abs(leans[word]))]
    says(jobs, f"is {biased.effect_size:.2f}", f"all {round(2 / biased.p_two_sided):,} ways")
    says(control, f"is {neutral.effect_size:.2f} and p is {neutral.p_two_sided:.2f}")


def test_decoding():
    tail, gain, tree, loop = LESSONS["decoding"].steps
    top_p, top_k = float(tail.query["top_p"]), int(gain.query["top_k"])
    few, many = (
        ensy.next_tokens(MODEL, OPENING.prompt, heat, top_p=top_p).cuts[0].survivors for heat in (1, 1.5)
    )
    says(tail, f"about {round(few, -1)} to about {round(many, -2):,}")
    cut = ensy.next_tokens(MODEL, OPENING.prompt, top_k=top_k)
    says(gain, f"`{cut.labels[cut.ids[0]]}` {cut.probabilities.max():.1%}", f"{cut.sampling.max():.1%} of")
    says(gain, f"removes {cut.cuts[0].removed:.0%}")

    best = ensy.likeliest(MODEL, OPENING.prompt, 4, 10)
    rank = best.texts.index(ensy.swarm(MODEL, OPENING.prompt, 1, 4, 0).texts[0])
    assert quoted(tree) == [best.texts[rank].strip(), best.texts[0].strip()]
    says(tree, f"number {rank + 1}, at {best.probabilities[rank]:.3%}", f"at {best.probabilities[0]:.2%}")

    asked = {name: loop.query[name] for name in ("model", "prompt")}
    stuck, cured = (
        run(ensy.request("decodings", **asked, repetition_penalty=each)).ways for each in (1, 1.3)
    )
    again, instead = quoted(loop)
    assert stuck[0].text.count(again) > 3
    assert (instead in cured[0].text, again in cured[0].text + stuck[2].text) == (True, False)


def test_training():
    start, pair, stop, moon = LESSONS["training"].steps

    def nearest(word, epoch):
        rankings = run(AskRequest(question="neighbors", words=(word,))).history.rankings
        return [label for label, _ in rankings[int(epoch)]]

    assert quoted(start) == nearest("music", start.query["epoch"])[:2] + nearest("music", 10)[:3]
    *present, absent = quoted(moon)
    assert set(nearest(moon.query["word"], 10)) & {*present, absent} == set(present)

    history = run(AskRequest(question="similarity", words=("sodium", "potassium"))).history
    epochs = (int(pair.query["epoch"]), 10)
    says(pair, *(f"{series[epoch]:.2f}" for series in (history.cosines, history.typical) for epoch in epochs))
    report, epoch = run(TrainRequest()), int(stop.query["epoch"])
    says(stop, f"from {report.losses[epoch - 1]:.2f} to {report.losses[-1]:.2f}")
    says(stop, f"from {report.wordsim[epoch].spearman:.3f} to {report.wordsim[-1].spearman:.3f}")
