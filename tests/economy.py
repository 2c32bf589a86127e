"""A pytest plug-in that keeps the suite short: the order of the files, and a cheap collection."""

import gc
import os

import pytest

# A worker takes a whole file, so none that is long may start near the end. Those that mostly wait
# alternate with those that compute.
FIRST = """
    teams/test_delivery.py web/test_page.py analysis/test_science.py test_replicas.py
    analysis/test_charts_drawn.py test_faults.py sandbox/test_guards.py teams/test_saved.py
    test_doctor.py cards/test_rendering.py test_cli.py analysis/test_findings.py
""".split()  # noqa: SIM905
# Many short files, which let the workers end together.
LAST = ("analysis/", "tables/")

# The tests do no algebra in this process, and these threads spin as NumPy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.disable()  # imports make no garbage


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    def place(item):
        file = item.nodeid.partition("::")[0].removeprefix("tests/")
        return FIRST.index(file) if file in FIRST else len(FIRST) + file.startswith(LAST), file

    items.sort(key=place)
