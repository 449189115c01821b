"""Studies whose truth is known, for the rates at which the statistics err."""

import itertools

import numpy as np

import engine


def null_study(random, methods, targets, seeds, *, target_spread=0.0, seed_spread=0.0, tests=500):
    """No method is better on average, though one may suit a target or a seed."""
    scores = 80 + random.normal(0, 1, (methods, targets, 2, seeds))
    scores += random.normal(0, target_spread, (methods, targets, 1, 1))
    scores += random.normal(0, seed_spread, (methods, 1, 1, seeds))
    scores = np.round(scores * tests / 100) * 100 / tests
    cells = list(itertools.product(range(targets), range(2), range(seeds)))
    names = ["random", *map(str, range(1, methods))]
    by_method = {
        name: dict(zip(cells, own.flat, strict=True))
        for name, own in zip(names, scores, strict=True)
    }
    return engine.Comparison(by_method, 100 / tests)


def false_claims(studies, *shape, **spreads):
    """The shares of studies that name a winner, and that find some method better than random."""
    random = np.random.default_rng(0)
    claims = []
    for _ in range(studies):
        study = null_study(random, *shape, **spreads)
        beaten = any(study.gain(method)[1] > 0 for method in study.methods())
        claims.append((study.winner() is not None, beaten))
    return np.mean(claims, 0)


def grid_study(random, targets, seeds, gains=(), noise=1.5, collapses=0.0, methods=17):
    """As in the first paper's Table 6, a gain varies by 0.65 between targets. The methods after
    random have these gains. A collapse costs 30 points, and is made up for on average."""
    shape = (methods, targets, seeds)
    scores = 60 + random.normal(0, np.reshape(noise, (-1, 1, 1)), shape)
    scores += random.normal(0, 0.65 / 2**0.5 * (targets > 1), (methods, targets, 1))
    chances = np.reshape(collapses, (-1, 1, 1))
    scores -= 30 * ((random.random(shape) < chances) - chances)
    scores[1 : 1 + len(gains)] += np.reshape(gains, (-1, 1, 1))
    cells = list(itertools.product(range(targets), [0], range(seeds)))
    names = ["random", *map(str, range(1, methods))]
    by_method = zip(names, scores, strict=True)
    return engine.Comparison({m: dict(zip(cells, s.flat, strict=True)) for m, s in by_method}, 0.02)


def verdict_rates(studies, *shape, **truth):
    """The shares of studies that find method 1 better than random, name it the winner, name any
    winner, and find any method better or worse than random."""
    random = np.random.default_rng(0)
    verdicts = []
    for _ in range(studies):
        study = grid_study(random, *shape, **truth)
        ends = {m: study.gain(m)[1:] for m in study.methods() if m != "random"}
        differs = any(low > 0 or high < 0 for low, high in ends.values())
        winner = study.winner()
        verdicts.append((ends["1"][0] > 0, winner == "1", winner is not None, differs))
    return dict(
        zip(["found", "won", "any winner", "any finding"], np.mean(verdicts, 0), strict=True)
    )


def by_cell(scores, seeds):
    """From an array of methods x targets x seeds, so many seeds of each method."""
    return {
        str(method or "random"): {
            (target, 0, seed): score
            for (target, seed), score in np.ndenumerate(scores[method, :, :count])
        }
        for method, count in seeds.items()
    }


def race(dev, test, grain=0.02):
    """The race's and the full grid's comparisons, and the race's share of the fine-tunes."""
    methods, targets, most = test.shape
    seeds = running = dict.fromkeys(range(methods), engine.seeds_in_first_round(targets, most))
    while running:
        runners = engine.Comparison(by_cell(dev, running), grain)
        count, names = engine.next_round(runners, max(running.values()), most)
        running = {0 if name == "random" else int(name): count for name in names}
        seeds = seeds | running
    full = engine.Comparison(by_cell(test, dict.fromkeys(range(methods), most)), grain)
    named = {str(method or "random"): count for method, count in seeds.items()}
    return (
        engine.compare_race(by_cell(test, seeds), named, grain),
        full,
        np.mean([*seeds.values()]) / most,
    )


def race_rates(studies, targets, seeds, gains=(), noise=1.5, seed_spread=0.0):
    """As in grid_study. A run's dev and test scores share two thirds of their noise."""
    random = np.random.default_rng(0)
    outcomes = []
    for _ in range(studies):
        truth = 60 + random.normal(0, 0.65 / 2**0.5 * (targets > 1), (17, targets, 1))
        truth = truth + random.normal(0, seed_spread, (17, 1, seeds))
        truth[1 : 1 + len(gains)] += np.reshape(gains, (-1, 1, 1))
        luck, *own = random.normal(0, np.reshape(noise, (-1, 1, 1)), (3, 17, targets, seeds))
        raced, full, share = race(*(truth + 0.8 * luck + 0.6 * each for each in own))
        ends = [raced.gain(method)[1:] for method in raced.methods() if method != "random"]
        differs = any(low > 0 or high < 0 for low, high in ends)
        outcomes.append((raced.winner() == full.winner(), share, bool(raced.winner()), differs))
    names = ["same verdict", "fine-tunes", "any winner", "any finding"]
    return dict(zip(names, np.mean(outcomes, 0), strict=True))


def coverage(studies, seed_spread, test_spread, fresh_seeds=5):
    """How often the chosen mixture's interval holds its true score, and how far the plain maximum
    overshoots. A test set's 20 parts are a sample, shared by the search and the fresh seeds."""
    random = np.random.default_rng(0)
    covered, flattery = [], []
    for _ in range(studies):
        truth = random.normal(80, 0.5, 210)
        parts = random.normal(0, test_spread * 20**0.5, 20)
        luck = random.normal(0, seed_spread, 210)
        dev, test = truth + luck + random.normal(0, 0.5, (2, 210))
        chosen = truth[dev.argmax()]
        fresh = chosen + random.normal(0, seed_spread, (fresh_seeds, 1)) + parts
        _, low, high = engine.mean_interval(fresh + random.normal(0, 1, fresh.shape), 1)
        covered.append(low <= chosen <= high)
        flattery.append(test.max() - truth[test.argmax()])
    return np.mean(covered), np.mean(flattery)
