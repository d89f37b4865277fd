"""Yes or no, counts and values below a limit, beside scikit-learn's classifier and mgcv."""

import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from scipy.stats import binom

import gpdesk
from tests.reference import folder

FOLDS = range(10)
# Each table's outcome, and the information in bits of Kuss and Rasmussen's (2005) EP.
CLASSES = {
    "ionosphere": ("Class", 0.661),
    "pima": ("diabetes", 0.253),
    "crabs": ("sex", 0.908),
    "sonar": ("Class", 0.537),
}
_MGCV = """
suppressMessages(library(mgcv)); a <- commandArgs(TRUE); d <- read.csv(a[1]); each <- c()
for (k in unique(d$fold)) {
  train <- d[d$fold != k, ]; test <- d[d$fold == k, ]
  m <- gam(as.formula(a[2]), family = eval(parse(text = a[3])), data = train, method = "REML")
  p <- predict(m, test, type = "response")
  each <- c(each, if (a[3] == "nb()") dnbinom(test$y, m$family$getTheta(TRUE), mu = p, log = TRUE)
    else dbinom(test$y, test$n, pmin(pmax(p, 1e-9), 1 - 1e-9), log = TRUE))
}
cat(mean(each))
"""


def mgcv(table: pd.DataFrame, formula: str, family: str) -> str:
    """The mean held-out log probability, if R is installed."""
    if not shutil.which("Rscript"):
        return "no R"
    with tempfile.TemporaryDirectory() as scratch:
        table.to_csv(rows := Path(scratch, "rows.csv"), index=False)
        (script := Path(scratch, "fit.R")).write_text(_MGCV)
        found = subprocess.check_output(["Rscript", script, rows, formula, family], text=True)
    return f"{float(found):.3f}"


def ours(x: pd.DataFrame, y: np.ndarray, new: pd.DataFrame) -> np.ndarray:
    return gpdesk.fit(x, y).predict(new).mean


def scikit_learn(x: pd.DataFrame, y: np.ndarray, new: pd.DataFrame) -> np.ndarray:
    from sklearn.gaussian_process import GaussianProcessClassifier, kernels

    centre, size = x.mean(), x.std().replace(0, 1)
    peer = GaussianProcessClassifier(1.0 * kernels.RBF(1.0))
    with warnings.catch_warnings(action="ignore"):
        return peer.fit((x - centre) / size, y).predict_proba((new - centre) / size)[:, 1]


def classes(name: str, contestants=(ours, scikit_learn)) -> pd.DataFrame:
    column, published = CLASSES[name]
    table = pd.read_csv(folder() / f"outcomes/{name}.csv").drop(columns="index", errors="ignore")
    y = pd.factorize(table.pop(column))[0]
    x = pd.get_dummies(table, drop_first=True, dtype=float)
    fold, entropy = np.random.default_rng(0).permutation(len(y)) % 10, binom.entropy(1, y.mean())
    for contestant in contestants:
        began, logs = process_time(), []
        for k in FOLDS:
            chance = contestant(x[fold != k], y[fold != k], x[fold == k])
            logs.append(binom.logpmf(y[fold == k], 1, chance.clip(1e-9, 1 - 1e-9)).mean())
        bits = (entropy + np.array(logs)) / np.log(2)
        print(
            f"{name}, {contestant.__name__}: log probability {np.mean(logs):.3f}, "
            f"{bits.mean():.3f} ± {bits.std(ddof=1) / len(bits) ** 0.5:.3f} bits "
            f"(published {published}), "
            f"{(process_time() - began) / len(FOLDS):.2f} s a fold",
            flush=True,
        )
    return x.assign(y=y, n=1, fold=fold)


def counted() -> None:
    coal = pd.read_csv(folder() / "outcomes/coal_binned.csv").set_axis(["x", "y", "fold"], axis=1)
    logs = [
        gpdesk.fit(rest.x, rest.y).predict(own.x).log_density(own.y)
        for k, own in coal.groupby("fold")
        for rest in [coal[coal.fold != k]]
    ]
    print(f"coal: {np.concatenate(logs).mean():.3f}, mgcv {mgcv(coal, 'y ~ s(x)', 'nb()')}")
    for name, knots in ("beetle", 5), ("menarche", 10):
        table = pd.read_csv(folder() / f"outcomes/{name}.csv").set_axis(["x", "n", "y"], axis=1)
        table["fold"], logs = np.arange(len(table)) % 10, []
        for k, own in table.groupby("fold"):
            rest = table[table.fold != k]
            chance = gpdesk.fit(rest.x, rest.y, trials=rest.n).predict(own.x).mean
            logs += [*binom.logpmf(own.y, own.n, chance)]
        peer = mgcv(table, f"cbind(y, n - y) ~ s(x, k = {knots})", "binomial()")
        print(f"{name}: {np.mean(logs):.3f}, mgcv {peer}", flush=True)


def censored(curves: int = 100) -> None:
    rng, held = np.random.default_rng(0), []
    for _ in range(curves):
        x = np.sort(rng.uniform(0, 10, 60))
        truth = np.sin(np.outer(x, rng.uniform(0.2, 1.2, 3)) + rng.uniform(0, 7, 3)).sum(axis=1)
        y = truth + 0.3 * rng.standard_normal(len(x))
        limit = np.quantile(y, 0.3)
        low, high = gpdesk.fit(x, np.maximum(y, limit), below=y < limit).predict(x).interval()
        held.append((low < truth) & (truth < high))
    print(f"30% below a limit: the band holds {np.mean(held):.1%} of the true curve", flush=True)


def million() -> None:
    x = np.sort(np.random.default_rng(0).uniform(0, 100, 10**6))
    rate = np.exp(1 + np.sin(x) + 0.3 * np.sin(3.7 * x))
    y, began = np.random.default_rng(1).poisson(rate), process_time()
    fit = gpdesk.fit(x, y)
    seconds, error = process_time() - began, fit.predict(x[::1000]).mean / rate[::1000] - 1
    print(f"a million {fit.model.likelihood.outcome}: {seconds:.1f} s, off by {error.std():.1%}")


def main() -> None:
    for name in CLASSES:
        table = classes(name)
        # With many inputs, a smooth for each would have more coefficients than there are rows.
        inputs = [each for each in table.columns[:-3] if table[each].nunique() > 1]
        terms = (
            f"s({c}, k = 5)" if len(inputs) < 10 and table[c].nunique() > 9 else c for c in inputs
        )
        print(f"{name}, mgcv: {mgcv(table, 'y ~ ' + ' + '.join(terms), 'binomial()')}", flush=True)
    counted()
    censored()
    million()
