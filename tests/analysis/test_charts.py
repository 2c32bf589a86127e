"""Plain plotting code gives a picture that is fit for a slide."""

import io

import pytest
from PIL import Image

pytestmark = pytest.mark.mode("seccomp")
in_both_modes = pytest.mark.mode("landlock", "seccomp")  # for what loads a module or a file late

CHARTS = [
    "df.plot(x='date', y='revenue')",
    "df.plot.scatter(x='units', y='revenue', logy=True)",
    "df.groupby('region').units.sum().plot.pie(autopct='%1.0f%%')",
    "df.boxplot(column='revenue', by='region')",
    "df.hist()",
    "plt.hist(df.revenue)",
    "plt.boxplot(df.revenue)",
    "plt.imshow([[1, 2], [3, 4]]); plt.colorbar()",
    "plt.figure(figsize=(30, 8), dpi=300); plt.bar(df.region, df.units); plt.show()",
    "fig, ax = plt.subplots(); ax.plot([1]); fig.savefig('chart.png'); plt.close()",
    "plt.plot([1]); plt.savefig('chart.png'); plt.clf()",
    "plt.figure(); df.plot.bar(x='region', y='units')",
    "plt.rcParams['font.family'] = 'SimHei'; plt.bar(['東京', '서울'], [1, 2])",
    "plt.style.use('seaborn'); plt.plot([1]); plt.tight_layout()",
    "plt.plot([1]); plt.title('$5 to $10_', fontsize=17, style='italic', family='serif')",
    "import matplotlib.dates as d, matplotlib.ticker as t\nplt.plot(df.date, df.units)\n"
    "plt.gca().xaxis.set_major_formatter(d.DateFormatter('%b'))",
]


@in_both_modes
@pytest.mark.parametrize("code", CHARTS)
async def test_charts(runner, sales, code):
    outcome = await runner.execute(code, [sales])
    assert (outcome.error, outcome.value, outcome.table) == ("", None, None)
    (chart,) = outcome.charts
    image = Image.open(io.BytesIO(chart.png)).convert("RGB")
    assert max(image.size) <= 1024 and len(chart.png) < 60_000
    assert image.getpixel((0, 0)) == (255, 255, 255) and len(image.getcolors()) > 8


@pytest.mark.parametrize(
    ("code", "count"),
    [
        (
            "df.groupby('region').units.sum().plot.bar(); df.units.plot.bar()",
            2,
        ),
        ("df.groupby('region').units.sum().plot.bar(); df.units.plot.hist()", 2),
        ("for c in ['units', 'revenue']: df.groupby('region')[c].sum().plot.bar()", 1),
        ("for _, part in df.groupby('region'): part.set_index('date').units.plot()", 1),
        ("for n in (1, 2): plt.plot([n]); plt.savefig('a.png'); plt.clf()", 2),
        ("plt.plot([1]); plt.savefig('a.png'); plt.show()", 1),
        ("ax = plt.gca()\nfor n in (1, 2): ax.clear(); ax.plot([n]); plt.savefig('a.png')", 2),
    ],
)
async def test_plots_share_a_chart_only_if_they_share_its_labels(runner, sales, code, count):
    assert len((await runner.execute(code, [sales])).charts) == count


async def test_a_saved_figure_stays_as_the_code_knows_it(runner):
    """Its bars will be turned, but not under the feet of code that goes on drawing."""
    bars = "ax = pd.Series(range(30), [f'name {n}' for n in range(30)]).plot.bar()"
    rule = "ax.axhline(5); ax.set_ylabel('Up')"
    saved, unsaved = [
        await runner.execute(f"{bars}; {between}; {rule}", [])
        for between in ("plt.savefig('a.png')", "pass")
    ]
    assert saved.charts == unsaved.charts and saved.charts[0].measure == "Up"


async def test_a_picture_that_will_not_compress_is_made_smaller(runner):
    code = "plt.imshow(np.random.default_rng(0).random((500, 800)), interpolation='none')"
    (chart,) = (await runner.execute(code, [])).charts
    assert len(chart.png) < 150_000


@in_both_modes
async def test_cjk_labels_are_drawn_with_real_glyphs(runner):
    """Missing glyphs would all be the same box."""
    one, other = [
        await runner.execute(f"plt.bar(['{name}'], [1])", []) for name in ("東京", "大阪")
    ]
    assert one.charts[0].png != other.charts[0].png
