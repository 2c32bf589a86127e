"""Statistics as models write it works in both modes, and costs other code nothing."""

from dataclasses import replace

import pytest

from analysis.libraries import needs_science
from analysis.results import Problem
from analysis.runner import EXECUTE
from analysis.sandbox.client import Sandbox

NEEDS = [
    "import scipy.stats as st",
    "def fit():\n    from sklearn.cluster import KMeans",
    "import os, seaborn",
    "stats.ttest_ind(a, b)",
    "fit = smf.ols('y ~ x', df).fit()",
    "sns.heatmap(df)",
    "df.x.plot.kde()",
    "df.plot(kind='density')",
    "scatter_matrix(df, diagonal='kde')",
    "df.corr(method='kendall')",
    "df.x.corr(df.y, method='spearman')",
    "[df.x.corr(other=df.y, method=m) for m in ('pearson', 'spearman')]",
    "df.corrwith(df.y, method='spearman')",
    "df.x.interpolate('spline', order=2)",
    "df.x.rolling(3, win_type='triang').mean()",
]
DOES_NOT = [
    "stats = df.describe()\nstats.loc['mean']",
    "for name, stats in df.groupby('a'): print(stats.sum())",
    "def show(stats): return stats.mean()",
    "def stats(): pass\nstats()",
    "import statistics as stats\nstats.mean([1])",
    "df.stats.sum()  # import scipy",
    "plt.style.use('seaborn')",
    "df['density'].plot(kind='bar', title='density')",
    "df.density.mean()",
    "df.plot('density', 'price')",
    "df.corr(method='spearman')",
    "df.x.corr(df.y)",
    "df.x.interpolate(method='time')",
    "import scipy (",
    "\0",
    "1" + "+1" * 100_000,
]

DATA = """\
x = np.arange(48.0)
df = pd.DataFrame({"x": x, "y": 2 * x + np.sin(x), "g": list("abc") * 16, "high": x % 5 > 2})
monthly = df.y.set_axis(pd.date_range("2022-01-01", periods=48, freq="MS"))
"""
# Each value is what the code gives outside the sandbox.
VALUES = {
    "stats.ttest_ind(df.x, df.y).statistic": -5.208,
    "scipy.stats.chi2_contingency([[10, 20], [20, 10]]).pvalue": 0.02014,
    "sm.stats.multicomp.pairwise_tukeyhsd(df.y, df.g).pvalues[0]": 0.978,
    "stats.qmc.Sobol(1, scramble=False).random(4).sum()": 1.5,
    "df.x.corr(df.y % 7, method='kendall')": 0.1667,
    "df.y.mask(df.high).interpolate('cubic').sum()": 2258,
    "fit = smf.ols('y ~ x + C(g)', df).fit()\nprint(fit.summary())\nfit.params['x']": 2,
    "sm.OLS(df.y, df.x).fit().get_influence().summary_frame().dffits.max()": 0.3102,
    "sm.tsa.ARIMA(monthly, order=(1, 1, 0)).fit().forecast().iloc[0]": 95.29,
    "from sklearn.cluster import KMeans\nKMeans(2, init=[[0], [47]]).fit(df[['x']]).inertia_": 2300,
    """from sklearn.ensemble import RandomForestRegressor as Forest
from sklearn.model_selection import GridSearchCV
search = GridSearchCV(Forest(5, n_jobs=-1), {'max_depth': [1, 6]}, cv=3, n_jobs=-1)
search.fit(df[['x']], df.y).best_params_['max_depth']""": 6,
    # All the distances at once would pass the memory limit.
    """from sklearn.metrics import silhouette_score
silhouette_score(np.arange(9000.0)[:, None], np.arange(9000) < 4500)""": 0.6267,
}
CHARTS = [
    "sns.histplot(df, x='y', hue='g', kde=True)",
    "sns.kdeplot(df, x='x', y='high', gridsize=20)",
    "df.y.plot.kde()",
    "from scipy.cluster.hierarchy import dendrogram, linkage\ndendrogram(linkage(df[['y']]))\nNone",
]


@pytest.mark.parametrize("code", NEEDS + DOES_NOT, ids=lambda code: repr(code[:60]))
def test_which_code_needs_the_libraries(code):
    assert needs_science(code) == (code in NEEDS)


@pytest.mark.parametrize("code", VALUES)
async def test_values(runner, code):
    outcome = await runner.execute(DATA + code, [])
    assert (outcome.error, outcome.value) == ("", pytest.approx(VALUES[code], rel=1e-3))


@pytest.mark.parametrize("code", CHARTS)
async def test_charts(runner, code):
    outcome = await runner.execute(DATA + code, [])
    assert (outcome.error, len(outcome.charts)) == ("", 1)


async def test_it_reads_the_conversations_table(runner, sales):
    outcome = await runner.execute("stats.tmax(df.units)", [sales])
    assert (outcome.value, outcome.used) == (9, ["sales.csv"])


async def test_the_memory_limit_holds(runner):
    with pytest.raises(Problem, match="code_stopped_memory"):
        await runner.execute("stats.zscore(np.ones(1 << 27))", [])


async def test_ordinary_code_neither_starts_the_server_nor_has_the_libraries(runner):
    code = "import sys\nstats = {'scipy', 'seaborn', 'sklearn', 'statsmodels'}\n"
    async with Sandbox([EXECUTE], modes=[runner.sandbox.mode]) as sandbox:
        ordinary = replace(runner, sandbox=sandbox)
        assert (await ordinary.execute(code + "stats.isdisjoint(sys.modules)", [])).value is True
        assert len(sandbox._servers) == 1
