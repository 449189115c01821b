import collections
import itertools
import json
import signal
from pathlib import Path

import h5py
import pytest

from support import orders
from support.orders import analysis
from support.public_data import ROOT, data_path
from support.study import domsweep, generate_rows, wait_until

NO_SEARCH = ["order.steps=0", "order.greedy_steps=0"]
TEXTS = 'model.name = "builtin:aoe"\nembedding.name = "builtin:hashed"\ndomains.a = "a.csv"\n'


@pytest.fixture
def order(study):
    return orders.configure(study, TEXTS)


def methods(*names):
    return "order.methods=" + json.dumps(names)


def qualities(study, split="dev"):
    return {row["method"]: float(row[f"quality_{split}"]) for row in study.rows("order")}


def picks(study, method):
    return [row for row in analysis(study, "orders") if row["method"] == method]


def everything(study):
    return [study.csv_bytes("order"), analysis(study, "orders"), analysis(study, "search")]


def test_quality_is_the_mean_of_the_curve_and_the_search_reports_its_best(order):
    order.run("order", "order.chains=2")
    assert list(order.rows("order")[0])[:4] == ["method", "seed", "quality_dev", "quality_test"]
    assert list(qualities(order)) == ["bald-vr", "max-entropy", "optimal", "random"]
    for method, quality in qualities(order, "test").items():
        curve = [row for row in analysis(order, "curves") if row["method"] == method]
        assert [row["rows"] for row in curve] == ["6", "9", "12", "15"]
        assert sum(float(row["test"]) for row in curve) / 4 == pytest.approx(quality, abs=1e-3)

    trace = analysis(order, "search")
    assert len(trace) == 2 * 17
    best = max(float(row["quality"]) for row in trace)
    assert qualities(order)["optimal"] == pytest.approx(best, abs=1e-3)

    with h5py.File(order.out / "results.h5") as results:
        rows = results["order/examples/a"]
        splits = [set(rows[name]) for name in ("train", "model_selection", "dev", "test")]
        held = {f"r{rows['id'][row]:016x}" for split in splits for row in split}
    assert len(held) == 76
    taken = {row["id"] for row in picks(order, "optimal")}
    assert len(taken) == 9
    assert not held & {row["id"] for row in analysis(order, "orders")}


def test_the_search_reaches_the_optimum_of_a_pool_that_can_be_listed(order):
    small = ["split.pool=4", "order.batch=1", "order.rounds=2", "order.methods=[]"]
    order.run("order", *small, "order.steps=300", "order.cooling=0", "order.random_orders=1")
    with h5py.File(next((order.out / "store").glob("scores-*"))) as book:
        assert len(book["dev"]) == 1 + 4 + len(list(itertools.permutations(range(4), 2)))
    found = qualities(order)["optimal"]

    # Each chain starts from a random order, and so many of them list all twelve.
    order.run("order", *small, "order.steps=0", "order.greedy_steps=1", "order.chains=150")
    starts = {row["quality"] for row in analysis(order, "search") if row["step"] == "0"}
    assert len(starts) > 2
    assert found == pytest.approx(max(map(float, starts)), abs=1e-3)


def test_ranks_kills_and_stops_change_no_step(order):
    long = ["order.steps=200", "order.greedy_steps=20", "seeds=[0,1]"]
    order.run("order", *long)
    expected = everything(order)
    assert order.newly_run("order", *long) == []
    assert not order.stored("score")

    order.out = order.folder / "interrupted"
    for stop, ranks in ((signal.SIGKILL, None), (signal.SIGTERM, 2), (signal.SIGKILL, None)):
        before = order.stored("score")
        # Up to its own length, a shorter search takes the same steps.
        job = order.start("order", *long, "order.steps=1000000", ranks=ranks)
        wait_until(lambda before=before: len(order.stored("score") - before) > 30)
        job.send_signal(stop)
        assert job.wait() == (75 if ranks else -stop)
    domsweep("report", order.out)
    assert "The search for seed 0 has taken" in (order.out / "report.html").read_text()
    order.run("order", *long, ranks=5)
    assert everything(order) == expected


def test_a_longer_search_goes_on_from_a_shorter_one_even_with_its_scores_damaged(order):
    order.run("order", "order.greedy_steps=0")
    assert "About 0 tasks left" in order.run("plan", "order.greedy_steps=0").stdout
    done = order.run("order", "order.greedy_steps=0", "order.steps=13").stderr
    assert int(done.split(" run,")[0].rsplit("(")[-1]) <= 3 + 3 + 1

    for file in (order.out / "store").glob("scores-*"):
        file.write_bytes(file.read_bytes()[:-9])
    order.run("order")
    assert order.csv_bytes("order") == order.fresh_bytes("order")


def test_any_method_runs_on_a_pool_of_other_domains(order):
    names = ["badge", "core-set", "dal-t", "idmr:knn", "knn+margin", "longest", "rca", "bald-desc"]
    names.append("herding")
    others = ["domains.b=b.csv", "domains.c=c.csv", "order.target=a", "split.target_train=12"]
    order.write(
        "b", [[f"{text} {'long ' * n}", y] for n, (text, y) in enumerate(generate_rows("b"))]
    )
    order.run("order", *others, *NO_SEARCH, methods(*names))
    assert set(qualities(order)) == {*names, "random"}
    for name in names:
        assert len({row["id"] for row in picks(order, name)}) == 9
    assert {row["domain"] for row in analysis(order, "orders")} == {"b", "c"}
    assert collections.Counter(row["domain"] for row in picks(order, "idmr:knn")) == {
        "b": 5,
        "c": 4,
    }

    rounds = [[int(row["line"]) for row in picks(order, "longest")[n : n + 3]] for n in (0, 3, 6)]
    assert min(rounds[0]) > max(rounds[1]) > min(rounds[1]) > max(rounds[2])


def test_odmr_matches_the_labels_and_marks_the_variants_that_peek(order):
    variants = [f"{kind}:longest" for kind in ("odmr", "odmr-test", "odmr-true", "odmr-test-true")]
    order.write("a", [[text + " long" * (1 - label), label] for text, label in generate_rows("a")])
    order.run("order", *NO_SEARCH, "order.rounds=5", methods("longest", *variants))
    usable = {row["method"] for row in order.rows("order") if row["usable"] == "yes"}
    assert usable == {"longest", "odmr:longest", "random"}

    shares = {
        row["method"]: float(row["share"])
        for row in analysis(order, "label_shares")
        if row["kind"] == "0"
    }
    assert shares["odmr-test-true:longest"] == pytest.approx(shares["test"], abs=100 / 30)
    assert shares["longest"] > shares["test"] + 15


def test_the_pools_labels_do_not_reach_a_method(order):
    settings = ["domains.b=b.csv", "order.target=a", "order.rounds=1", *NO_SEARCH]
    settings.append(methods("max-entropy", "batchbald", "idmr:bald-mi"))
    order.run("order", *settings)
    before = analysis(order, "orders")
    order.write("b", [[text, 1 - label] for text, label in generate_rows("b")])
    order.run("order", *settings)
    assert analysis(order, "orders") == before


def test_a_methods_own_seed_leaves_the_models_alone(order):
    order.run("order", *NO_SEARCH)
    before = qualities(order), picks(order, "bald-vr")
    order.run("order", *NO_SEARCH, "order.method_seed=1")
    assert qualities(order)["max-entropy"] == before[0]["max-entropy"]
    assert qualities(order)["random"] != before[0]["random"]
    assert picks(order, "bald-vr") != before[1]


def test_transfer_and_the_report(order, monkeypatch):
    monkeypatch.delenv("DOMSWEEP_NO_REPORT")
    models = ["builtin:text-cnn", "builtin:tiny"]
    order.run("order", "order.transfer_seeds=4", f"order.transfer_models={models}")
    cells = {(r["order"], r["model"], r["seed"]): r["test"] for r in analysis(order, "transfer")}
    learners = [("builtin:aoe", "0"), ("builtin:aoe", "4"), *((name, "0") for name in models)]
    assert set(cells) == {(o, *each) for o in ("optimal for seed 0", "random") for each in learners}
    assert float(cells["optimal for seed 0", *learners[0]]) == qualities(order, "test")["optimal"]

    drawn = {file.stem for file in (order.out / "figures").glob("order-*")}
    names = ["curves", "search", "transfer", "labels", "lengths", "tsne", "pca"]
    assert drawn == {f"order-{name}" for name in names}
    assert "yardstick" in (order.out / "report.html").read_text()


def test_training_that_diverges_is_reported_and_never_averaged(order):
    failed = order.run("order", "train.learning_rate=1e30", expect=1)
    assert "diverged" in failed.stderr
    assert order.rows("order") == []


def test_word_vectors_start_the_model_and_are_in_its_key(order):
    vectors = order.folder / "vectors.txt"
    vectors.write_text("3 2\ngood 9 0\n. . . 1 1\nbad 0 9\nabsent 1 1\n")
    settings = [*NO_SEARCH, "order.methods=[]", "model.word_vectors=vectors.txt"]
    assert "model.word_vectors has 2 of" in order.run("order", *settings).stderr
    vectors.write_text("good 9 0\nbad 0 8\n")
    assert "trial" in order.newly_run("order", *settings)
    for line in ("bad 0 x", "bad 0 1e39"):
        vectors.write_text(f"good 9 0\n{line}\n")
        assert f'vectors.txt:2: found "{line}"' in order.run("order", *settings, expect=2).stderr


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("order.rounds=20", "order.batch x order.rounds is 60, but the pool for a has 40"),
        ("order.model_selection=99", "with order.model_selection = 99"),
        ("order.methods=idrm:knn", 'did you mean "idmr"'),
        ("order.methods=min-confidence", 'order.methods: found "min-confidence"'),
        ("train.epochs=[1,2]", "`order` takes one value"),
        ("model.name=builtin:cnn", 'model.name: found "builtin:cnn"'),
        ("domains.b=b.csv", "order.target: is missing"),
        ("grid.methods=odmr:knn", "ODMR is for `order`"),
    ],
)
def test_mistakes_surface_before_any_work(order, setting, message):
    assert message in order.run("order", setting, expect=2).stderr
    assert not order.out.exists()


def test_images(study):
    images, labels = orders.write_images(study.folder / "digits")
    orders.configure(study, 'task = "image"\ndomains.digits = "digits"\n')
    names = ["max-entropy", "bald-mi", "batchbald", "idmr:max-entropy", "odmr:bald-vr"]
    study.run("order", methods(*names), "train.learning_rate=1e-3", "train.epochs=12")
    assert set(qualities(study)) == {*names, "optimal", "random"}
    assert min(qualities(study, "test").values()) > 55
    assert len(study.stored("clusters")) == 1
    assert f"0:{(labels == 0).sum()} 1:{(labels == 1).sum()}" in study.run("check").stdout

    file = study.folder / "digits" / "t-images-idx3-ubyte"
    file.with_suffix(".gz").unlink()
    (file.parent / "t-labels-idx1-ubyte.gz").unlink()
    (file.parent / "t-labels-idx1-ubyte").write_bytes(orders.idx_bytes(labels))
    for contents, message in [
        (orders.idx_bytes(images)[:-1], "cut off"),
        (orders.idx_bytes(images) + b"0", "more than its header says"),
        (orders.idx_bytes(images[1:]), "129 images, but there are 130 labels"),
        (orders.idx_bytes(images[:, :9]), "needs sides of 16 or more"),
        (b"text,label\n", "not an IDX file"),
    ]:
        file.write_bytes(contents)
        assert message in study.run("check", expect=2).stderr


@pytest.mark.parametrize(
    ("preset", "name", "path", "line"),
    [
        ("intent", "alarm", "intent/topv2/alarm_*", "100 for model selection, a pool of 800"),
        ("tagging", "restaurant", "ner/mit_restaurant", "200 for model selection, a pool of 1,000"),
    ],
)
def test_the_presets_read_the_public_data(preset, name, path, line):
    setting = f"domains.{name}={data_path('.') / path}"
    shown = domsweep("check", ROOT / "configs" / f"order-{preset}.toml", "--set", setting).stdout
    assert line in shown
    assert {"intent": "create_alarm:16217 ", "tagging": "B-Location:4629 "}[preset] in shown


def test_the_image_preset_reads_fashion_mnist():
    if not Path("/usr/share/datasets/fashion-mnist").exists():
        pytest.skip("this needs dataset-fashion-mnist")
    shown = domsweep("check", ROOT / "configs" / "order-image.toml").stdout
    assert " ".join(f"{label}:7000" for label in range(10)) in shown
    assert "150 for model selection, a pool of 2,000" in shown
