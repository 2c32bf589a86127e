"""Plain plotting code gives a picture that is fit for a slide."""

import io

import pytest
from PIL import Image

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
    ],
)
async def test_plots_share_a_chart_only_if_they_share_its_labels(runner, sales, code, count):
    assert len((await runner.execute(code, [sales])).charts) == count


@pytest.mark.parametrize(
    ("plot", "texts", "expected"),
    [
        ("pd.Series({2025: 1, 2026: 2}).plot()", "ax.get_xticklabels()", {"2025", "2026"}),
        ("pd.Series([200, 800]).plot.bar(logy=True)", "ax.get_yticklabels()", {"200", "800"}),
        ("pd.Series([2e6]).plot.bar()", "ax.get_yticklabels()", {"1,000,000"}),
        ("pd.Series([2131290.2]).plot.bar()", "ax.bar_label(ax.containers[0])", {"2,131,290"}),
    ],
)
async def test_chart_numbers_are_plain(runner, plot, texts, expected):
    code = f"ax = {plot}; plt.savefig('a.png'); [text.get_text() for text in {texts}]"
    assert expected <= set((await runner.execute(code, [])).value)


async def test_cjk_labels_are_drawn_with_real_glyphs(runner):
    """Missing glyphs would all be the same box."""
    one, other = [
        await runner.execute(f"plt.bar(['{name}'], [1])", []) for name in ("東京", "大阪")
    ]
    assert one.charts[0].png != other.charts[0].png
