import csv
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.browser import wait_until
from support.doomed import Doomed

import ensy_core as ensy
from ensy_core.files import Upload, read_text
from ensy_core.sweeps import run
from ensy_core.sweeps.plan import parse_plan
from ensy_core.sweeps.scores import read_scores
from ensy_core.sweeps.workers import on_this_machine

SHIPPED = 'models = ["bert", "GPT-2"]\nengines = ["pca", "umap"]\nseeds = [42]\n'


def run_sweep(file, **options):
    return run.run_sweep(parse_plan(read_text(file)), file.with_suffix(".csv"), **options)


@pytest.fixture
def plan(tmp_path):
    def write(text):
        (file := tmp_path / "plan.toml").write_text(text)
        return file

    return write


def rows_of(file):
    return list(csv.DictReader(file.read_text("utf-8-sig").splitlines(keepends=True)))


def test_engines_take_only_the_parameters_that_they_have():
    cells = parse_plan('Engines = ["pca", "tsne"]\nseeds = [1, 2]\nperplexity = 9\nwords = 500').cells()
    assert [(cell.point, cell.request.parameters, cell.request.words) for cell in cells] == [
        ({"engine": "pca", "seed": None}, {}, 500),
        ({"engine": "tsne", "seed": 1}, {"perplexity": 9, "seed": 1}, 500),
        ({"engine": "tsne", "seed": 2}, {"perplexity": 9, "seed": 2}, 500),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("models = [bert]", "not TOML"),
        ("seeds = [2020-01-01]", "only text, numbers"),
        ('modles = ["bert"]', "no “modles”"),
        ('models = "bert"', "square brackets"),
        ('model = ["bert"]', "name the list models"),
        ('model = "bert"', "varies nothing"),
        ('model = "bert"\nmodels = ["gpt2"]', "twice"),
        ('engines = ["mds"]', "no engine"),
        ('task = "x"', "no task"),
        ('prompts = ["a"]\ntemperatures = [1, 9]', "temperature"),
        (f"seeds = {[*range(400)]}\n[vary]\nn_neighbors = {[*range(400)]}", "160,000 cells"),
    ],
    ids=range(11),
)
def test_a_bad_plan_is_refused_before_anything_runs(plan, tmp_path, text, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        run_sweep(plan(text))
    assert [file.name for file in tmp_path.iterdir()] == ["plan.toml"]


def test_prompts_by_temperatures_equal_the_function(plan, cli, tiny_model):
    model = tiny_model("qwen2")
    file = plan(
        f'model = "{model}"\nprompts = ["=the", "a dog"]\ntemperatures = [0, 1]\nsteps = 2\nparticles = 9'
    )
    assert "4 of 4 cells" in cli("sweep", file)
    rows = rows_of(file.with_suffix(".csv"))
    (greedy,) = (row for row in rows if (row["prompt"], row["temperature"]) == ("a dog", "0"))
    expected = ensy.swarm(model, "a dog", 9, 2, 0).continuations[-1][0].text
    assert (greedy["continuation"], greedy["particles"], rows[0]["prompt"]) == (expected, "9", "'=the")


def test_a_failed_cell_is_reported_and_only_it_is_run_again(plan, hub, tiny_model):
    file = plan('models = ["bert", "lab/tiny"]\nengine = "pca"')
    (failure,) = run_sweep(file).failures
    assert "model = 'lab/tiny'. The hub has no" in failure
    manifest = json.loads(file.with_suffix(".manifest.json").read_text())
    assert (manifest["format"], [bool(cell["error"]) for cell in manifest["cells"]]) == (1, [False, True])
    before = rows_of(file.with_suffix(".csv"))
    hub.repos["lab/tiny"] = tiny_model("qwen2")
    assert "2 of 2 cells (1 from an earlier run)" in run_sweep(file).sentence
    assert rows_of(file.with_suffix(".csv"))[:50] == before
    next(file.with_suffix(".cells").iterdir()).write_text('{"rows": [')
    assert "2 of 2 cells (1 from an earlier run)" in run_sweep(file).sentence


def test_a_table_that_was_edited_is_not_replaced(plan):
    run_sweep(file := plan(SHIPPED))
    file.with_suffix(".csv").write_text("my notes")
    with pytest.raises(ensy.EnsyError, match="--force"):
        run_sweep(file)
    assert "200 rows" in run_sweep(file, force=True).sentence


def test_a_cell_that_kills_its_process_loses_no_other(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    requests = {request.key(): request for request in (Doomed(number=n) for n in range(4))}
    ends = {end.key: end for end in on_this_machine(requests, 2)}
    assert [ends[key].rows or ends[key].error[:11] for key in requests] == [
        [{"number": 0}],
        "The process",
        [{"number": 2}],
        [{"number": 3}],
    ]


def test_a_cluster_that_loses_a_worker_gives_the_serial_table(plan, tmp_path):
    distributed = pytest.importorskip("distributed")
    file = plan('models = ["bert", "gpt2"]\nengines = ["isomap"]\n[vary]\nn_neighbors = [6, 7, 8, 9, 10, 11]')
    address = tmp_path / "scheduler.json"
    options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    env = os.environ | {
        "ENSY_CACHE_DIR": str(tmp_path / "workers"),
        "PYTHONPATH": str(Path(ensy.__file__).parents[1]),
    }
    with ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-m", *arguments], env=env))
            stack.callback(process.kill)
            return process

        start("dask", "scheduler", "--port", "0", "--scheduler-file", address, *options)
        for _ in range(2):
            start("dask", "worker", "--no-nanny", "--nthreads", "1", "--scheduler-file", address, *options)
        client = stack.enter_context(distributed.Client(scheduler_file=str(address), set_as_default=False))
        client.wait_for_workers(2, 60)
        pids, out = client.run(os.getpid), tmp_path / "cluster.csv"
        sweep = start("ensy_core", "sweep", file, "--out", out, "--scheduler", client.scheduler.address)
        wait_until(lambda: any(out.with_suffix(".cells").glob("*.json")), 120)
        busy = next(worker for worker, cells in client.processing().items() if cells)
        os.kill(pids[busy], 9)
        assert sweep.wait(120) == 0
        assert len(client.nthreads()) == 1
    run_sweep(file)
    assert len(rows_of(out)) == 12 * 50
    assert out.read_bytes() == file.with_suffix(".csv").read_bytes()


def test_a_table_is_read_back_as_bands_over_seeds():
    lines = ["My sweep", "", "Model;Engine;K;trustworthiness;continuity;Q_NX;b_nx;algorithm_params"] + [
        f"openai-community/gpt2;tsne;5;0,9;0,8;{q};-0,1;perplexity={p} seed={seed}"
        for q, p, seed in (("0,2", 5.0, 1), ("0,4", 5.0, 2), ("0,7", 30.0, 1))
    ]
    usual, other = read_scores(Upload("t.csv", "\r\n".join(lines).encode("utf-16")))
    (band,) = usual.across_runs("q_nx")
    assert [*band.values()] == ["GPT-2", "t-SNE", "q_nx", 5, 2, 0.2, pytest.approx(0.3), 0.4]
    assert other.title == "t-SNE, perplexity 30.0"
    with pytest.raises(ensy.EnsyError, match="row 4: q_nx must be a number"):
        read_scores(Upload("t.csv", "\n".join(lines).replace("0,2", "nan").encode()))
    with pytest.raises(ensy.EnsyError, match="holds no projections"):
        read_scores(Upload("t.csv", b"prompt,temperature\na,1"))
