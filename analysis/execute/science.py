"""The ordinary job, with SciPy, statsmodels, scikit-learn and seaborn loaded.

They take longer to load than all the rest, so this job has a fork server of its own.
"""

import importlib
import warnings
from typing import Any

import joblib
import sklearn
from scipy import stats
from sklearn.cluster import KMeans

from analysis import warming
from analysis.execute import job
from analysis.libraries import ALIASES

# For a worker that can open no file.
LATE_IMPORTS = """
    contourpy matplotlib.pylab narwhals patsy.builtins scipy seaborn sklearn statsmodels
    statsmodels.sandbox.regression.predstd statsmodels.sandbox.tools.cross_val
""".split()  # noqa: SIM905
# Parts that are their makers' scripts and test tools: importing these runs them, or loads pytest.
NOT_FOR_USE = """
    _build_utils _mptestutils _precompute _test_common _testing _testutils array_api_extra conftest
    estimator_checks make_tbls pytest sandbox this
""".split()  # noqa: SIM905


def preload(sealed: bool) -> None:
    warnings.simplefilter("ignore")
    job.NAMES.update({alias: importlib.import_module(name) for alias, name in ALIASES.items()})
    if sealed:
        _read_ahead()
    _work_alone()
    job.preload(sealed)  # last, as the charts adapt to seaborn only if it is loaded


def prepare(sealed: bool) -> None:
    job.prepare(sealed)


def run(request: dict[str, Any], files: list[int]) -> dict[str, Any]:
    return job.run(request, files)


def _read_ahead() -> None:
    warming.import_whole(*LATE_IMPORTS, without=NOT_FOR_USE)
    stats.studentized_range.cdf(1, 2, 2)  # Tukey's test, which imports cffi if it is there
    stats.qmc.Sobol(1)  # if it cannot read its table, it repeats one point and raises nothing


def _work_alone() -> None:
    """Fit the libraries to a worker that has one thread, little memory and no /proc."""
    for backend in ("loky", "multiprocessing", "threading"):  # so that n_jobs does nothing
        joblib.register_parallel_backend(backend, joblib.parallel.SequentialBackend)
    sklearn.set_config(working_memory=32)  # MB of distances at a time, in place of 1,024
    # scikit-learn looks for its thread pools in /proc, the first time that it limits them.
    KMeans(1).fit([[0.0]])
