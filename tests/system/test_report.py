import base64
import html
import os
import re
import shutil
import signal
import subprocess
from statistics import fmean, stdev
from xml.etree import ElementTree

import pytest

from support.study import ENDLESS_SEEDS, domsweep, generate_rows, read_csv, wait_until

DRAWING = {key: value for key, value in os.environ.items() if key != "DOMSWEEP_NO_REPORT"}
ODD_NAME = r"<script>alert(1)</script> $\frac{x$ & 50%_"


def page_of(study):
    return (study.out / "report.html").read_text()


def test_a_job_ends_with_a_report_that_keeps_names_as_text(study):
    study.write("odd", generate_rows("odd"))
    settings = [f"domains.'{ODD_NAME}'='odd.csv'", "search.increment=30", "search.fresh_seeds=2"]
    settings += [f"{job}.targets=['a','{ODD_NAME}']" for job in ("grid", "search")]
    study.run("grid", *settings, "published={source='Elsewhere', gain={knn=12.34}}")
    assert "The report is" in study.run("search", *settings, env=DRAWING).stdout

    page = page_of(study)
    assert "<script" not in page
    assert html.escape(ODD_NAME) in page
    assert "No winner: with one seed" in page
    assert "+12.34" in page
    for name in re.findall(r'href="((?:figures|tables)/[^"]+)"', page):
        assert (study.out / name).stat().st_size > 0
    images = [
        ElementTree.fromstring(base64.b64decode(code))
        for code in re.findall(r'base64,([^"]+)', page)
    ]
    assert len(images) == len(list(study.out.glob("figures/*.pdf"))) > 10
    assert any(r"frac{x$ & 50%_"[1:] in "".join(image.itertext()) for image in images)
    escaped = r"\textless{}script\textgreater{}alert(1)\textless{}/script\textgreater{}"
    escaped += r" \$\textbackslash{}frac\{x\$ \& 50\%\_"
    assert escaped in (study.out / "tables" / "scores-20.tex").read_text()


def test_the_tables_have_what_a_paper_needs(study):
    settings = ["seeds=[0, 1]", "grid.targets=['a', 'b']", "search.targets=['a', 'b']"]
    settings += ["grid.methods=['random', 'knn', 'knn-task', 'conf-asc']", "model.name=builtin:aoe"]
    settings += ["search.increment=30", "search.fresh_seeds=2", "train.epochs=1"]
    study.run("grid", *settings)
    study.run("search", *settings, env=DRAWING)

    def cells(name):
        lines = (study.out / "tables" / f"{name}.tex").read_text().splitlines()
        rows = [line.removesuffix(r" \\").split(" & ") for line in lines[3:] if "&" in line]
        return {row[0]: row[1:] for row in rows}

    def scores(methods, targets="ab", status=("ok", "collapsed")):
        return [
            float(row["test"])
            for row in study.rows("grid")
            if row["method"] in methods and row["target"] in targets and row["status"] in status
        ]

    table = cells("scores-20")
    assert table.pop("Method") == ["a", "b", "Mean", "Seeds"]
    assert set(table) == {"none", "random", "knn", "knn-task", "conf-asc"}
    for method, (*shown, mean, _) in table.items():
        for target, cell in zip("ab", shown, strict=True):
            own = scores([method], target)
            star = "{*}" * bool(scores([method], target, ["collapsed"]))
            text = rf"{star}{fmean(own):.2f} $\pm$ {stdev(own):.2f}"
            is_best = fmean(own) > max(fmean(scores([other], target)) for other in table) - 1e-3
            assert cell == (rf"\textbf{{{text}}}" if is_best else text)
        assert f"{fmean(scores([method])):.2f}" in mean
    assert re.search(r">\*\d+\.\d\d ± ", page_of(study))

    gain = fmean(scores(["knn", "knn-task"])) - fmean(scores(["random"]))
    assert cells("families")["similarity"][2].startswith(f"{gain:+.2f}")
    chosen = read_csv(study.out / "analysis" / "mixture_or_method.csv")
    assert (
        cells("mixture-or-method")["Mean"][1]
        == f"{{*}}{fmean(float(r['test']) for r in chosen):.2f}"
    )
    ones = 100 * sum(label for _, label in generate_rows("a")) / 120
    assert cells("data")["a"] == ["120", "3", f"{100 - ones:.1f}", f"{ones:.1f}"]
    assert {"allocation-a", "mixtures-b"} < {file.stem for file in study.out.glob("figures/*")}


def test_a_browser_shows_it_without_errors_or_requests(study):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    study.run("search", env=DRAWING)
    options = ["--headless", "--no-sandbox", "--enable-logging=stderr", "--dump-dom"]
    options += [
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={study.folder / 'browser'}",
    ]
    shown = subprocess.run(
        ["chromium", *options, study.out / "report.html"],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "Which sources?" in shown.stdout
    assert "CONSOLE" not in shown.stderr  # The page's policy would log any request that it blocked.
    assert "default-src 'none'" in shown.stdout


def test_a_failure_to_draw_loses_nothing(study):
    broken = DRAWING | {"DOMSWEEP_PYTHON": "false"}
    assert "the results are safe" in study.run("search", env=broken).stderr
    assert len(study.rows("search")) == 4
    assert "could not draw" in domsweep("report", study.out, env=broken, expect=1).stderr


def test_a_running_or_killed_job_is_reduced_as_far_as_it_got(study):
    process = study.start("search", ENDLESS_SEEDS)
    study.wait_for_work("search")
    wait_until(lambda: len(study.stored("trial")) > 3)
    process.send_signal(signal.SIGSTOP)
    domsweep("report", study.out)
    assert "The search is still running" in page_of(study)

    process.kill()
    process.wait()
    domsweep("report", study.out)
    assert "The search was killed" in page_of(study)
    assert f"missing: {8000 - len(study.stored('trial')):,} runs" in page_of(study)
    assert not (study.out / "search.csv").exists()

    (study.folder / "b.csv").unlink()
    assert "no such file" in domsweep("report", study.out).stderr
    assert "This page lacks the results of that run" in page_of(study)


def test_failures_are_listed(study):
    study.run("search", "train.learning_rate=[1e-3,1e30]", env=DRAWING, expect=1)
    assert "4 of the 4 failures in the search" in page_of(study)


def test_an_unchanged_report_is_not_drawn_again_and_a_users_files_are_kept(study):
    study.run("search", env=DRAWING)
    again = study.run("search", env=DRAWING | {"DOMSWEEP_PYTHON": "false"})
    assert "warning" not in again.stderr
    (study.out / "figures" / "mine.pdf").write_text("mine")
    (study.out / "report.html").write_text("edited")
    domsweep("report", study.out)
    assert (study.out / "figures" / "mine.pdf").exists()
    assert [file.read_text() for file in study.out.glob("*.set-aside")] == ["edited"]
