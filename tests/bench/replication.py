"""The comparisons of docs/replication.md, from the output folder of configs/replication.toml."""

import sys

import scipy.stats

import domsweep

DAL_E, DAL_T = ["dal-e", "dal-e-task"], ["dal-t", "dal-t-task"]
MOST_UNCERTAIN = ["conf-asc", "entr-desc", "eng-desc", "bald-desc"]
LEAST_UNCERTAIN = ["conf-desc", "entr-asc", "eng-asc", "bald-asc"]
COMPARISONS = [
    (["random"], ["none"]),
    (DAL_E + DAL_T, ["random"]),
    (DAL_E + DAL_T, MOST_UNCERTAIN),
    (DAL_E + DAL_T, ["knn", "knn-task"]),
    (DAL_E + DAL_T, ["rca", "rca-smooth"]),
    (DAL_E, DAL_T),
    (MOST_UNCERTAIN, LEAST_UNCERTAIN),
    (["bald-desc"], MOST_UNCERTAIN[:3]),
    (["knn"], ["knn-task"]),
    (["rca-smooth"], ["rca"]),
    (["dal-e-task"], ["dal-e-task:random"]),
    (["dal-e-task:worst"], ["dal-e-task:random"]),
    (["herding"], ["random"]),
    (["herding"], ["dal-e"]),
]

if __name__ == "__main__":
    results = domsweep.open(sys.argv[1] if sys.argv[1:] else "out/replication")
    means = results.table("grid").pivot_table("test", "target", "method")
    for some, others in COMPARISONS:
        leads = means[some].mean(axis=1) - means[others].mean(axis=1)
        margin = scipy.stats.t.ppf(0.975, len(leads) - 1) * leads.sem()
        print(f"{', '.join(some)} over {', '.join(others)}: {leads.mean():+.1f} ± {margin:.1f}")
    taus = results.table("grid/agreement").pivot_table("tau", "method", "other")
    shown = ["conf-asc", "entr-desc", "eng-desc", "bald-desc", *DAL_E, *DAL_T, "knn", "knn-task"]
    print(taus.loc[[*shown, "rca", "rca-smooth"], shown].round(2).to_string())
