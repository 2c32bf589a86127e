"""What is really drawn, and where: every piece of text is noted as it goes on the canvas."""

import io
import json
from dataclasses import dataclass
from itertools import combinations

import pytest
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from analysis.chart import Chart
from bench import gallery

PROBE = """
import json
from matplotlib.colors import to_hex
from matplotlib.text import Text
from analysis.execute.charts import figures

texts, draw = [], Text.draw
def noting(text, renderer):
    draw(text, renderer)
    if text.get_visible() and text.get_text().strip():
        box, angle = Text.get_window_extent(text, renderer), text.get_rotation()
        text.set_rotation(0)
        flat = Text.get_window_extent(text, renderer).size
        text.set_rotation(angle)
        texts.append([text.get_text(), *box.get_points().mean(axis=0), *flat, angle])
Text.draw = noting

figure = plt.gcf()
legends, make = [], figure.legend
figure.legend = lambda *args, **options: legends.append(make(*args, **options)) or legends[-1]
figures.keep(figure); figures.rescue(figure); plt.close("all")
def colour(mark):
    return to_hex(mark.get_facecolor() if hasattr(mark, "get_facecolor") else mark.get_color())
answer(json.dumps({
    "texts": texts,
    "size": list(figure.bbox.size),
    "bars": [[*bar.get_window_extent().extents, colour(bar)] for bar in figure.axes[0].patches],
    "lines": [colour(line) for axes in figure.axes for line in axes.lines],
    "key": {text.get_text(): colour(mark) for legend in legends[-1:]
            for text, mark in zip(legend.texts, legend.legend_handles)},
}))
"""


@dataclass
class Drawn:
    chart: Chart
    texts: list
    size: list
    bars: list
    lines: list
    key: dict

    @property
    def words(self):
        return [" ".join(text.split()) for text, *_ in self.texts]

    def outlines(self):
        for text, x, y, width, height, angle in self.texts:
            place = Affine2D().translate(-0.5, -0.5).scale(width - 1, height - 1)
            yield text, Path.unit_rectangle().transformed(place.rotate_deg(angle).translate(x, y))

    def bar_at(self, words, *, sideways):
        """The one bar that is in line with a label."""
        _, x, y, *_ = self.texts[self.words.index(words)]
        boxes = [Bbox.from_extents(bar[:4]) for bar in self.bars]
        (box,) = [box for box in boxes if (box.containsy(y) if sideways else box.containsx(x))]
        return box


def in_mode(mode):
    return pytest.mark.mode(mode)


# One mode is enough, and seccomp is the stricter.
sealed = in_mode("seccomp")


@pytest.fixture
def draw(runner):
    async def draw(code):
        outcome = await runner.execute(f"{code}\n{PROBE}", [])
        assert outcome.error == ""
        return Drawn(*outcome.charts, **json.loads(outcome.text))

    return draw


def assert_legible(drawn):
    outlines = list(drawn.outlines())
    assert len(outlines) > 5 and max(drawn.size) <= 1024
    assert Image.open(io.BytesIO(drawn.chart.png)).size == tuple(drawn.size), "it was scaled down"
    corners = {text: path.vertices for text, path in outlines}
    assert [text for text, xy in corners.items() if ((xy < 0) | (xy > drawn.size)).any()] == []
    pairs = combinations(outlines, 2)
    assert [(a, b) for (a, one), (b, other) in pairs if one.intersects_path(other)] == []


AWKWARD = """
    bar_long bar_top_ten bar_negative bar_labelled_hours bar_periods grouped stacked_15 line_daily
    line_text_months line_own_dates pareto pie_25 pie_slivers heatmap_on_top box_long scatter_named
    dashboard japanese korean
""".split()  # noqa: SIM905


@pytest.mark.parametrize("name", AWKWARD)
@sealed
async def test_no_text_is_clipped_or_overlaps(draw, name):
    assert_legible(await draw(gallery.script(name)))


@sealed
async def test_a_short_japanese_name_stays_on_one_line(draw):
    names = ["愛知", "千葉", "北海道", "大阪", "三重", "東京", "埼玉", "新潟", "岡山", "神奈川"]
    drawn = await draw(f"pd.Series(range(10, 0, -1), {names}).plot.bar(title='5月の件数')")
    assert_legible(drawn)
    assert set(names) <= set(drawn.words)


@in_mode("landlock")
async def test_a_seaborn_heatmap_names_every_row_and_writes_no_exponents(draw):
    drawn = await draw(gallery.script("seaborn_heatmap"))
    assert_legible(drawn)
    assert len({words for words in drawn.words if "department" in words}) == 40
    assert "114,241" in drawn.words


@sealed
async def test_turned_bars_keep_their_names_figures_and_order(draw):
    values = {f"Regional office {n}": (n * 7 % 12 + 1) * 101 for n in range(12)}
    drawn = await draw(f"ax = pd.Series({values}).plot.bar(); ax.bar_label(ax.containers[0])")
    bars = [drawn.bar_at(name, sideways=True) for name in values]
    for bar, value in zip(bars, values.values(), strict=True):
        assert bar.width / bars[0].width == pytest.approx(value / 101)
        assert drawn.bar_at(f"{value:,}", sideways=True).bounds == bar.bounds
    assert [bar.y0 for bar in bars] == sorted((bar.y0 for bar in bars), reverse=True)


@sealed
async def test_thinned_names_stay_on_their_bars_and_the_chart_says_so(draw):
    drawn = await draw("plt.bar([f'P{n}' for n in range(1, 121)], range(1, 121))")
    names = [words for words in drawn.words if words.startswith("P")]
    widths = [drawn.bar_at(name, sideways=True).width / int(name[1:]) for name in names]
    assert widths == pytest.approx(widths[:1] * len(names)) and len(names) > 20
    assert f"Only 1 label in {120 // len(names)} is shown, of 120." in drawn.words


@pytest.mark.parametrize(
    "plot", ["s.plot.bar()", "plt.bar(s.index, s)", "s.to_period('M').plot.bar()"]
)
@sealed
async def test_a_month_stands_under_its_own_bar(draw, plot):
    months = "s = pd.Series(range(1, 7), pd.date_range('2026-01-31', periods=6, freq='ME'))"
    drawn = await draw(f"{months}; {plot}")
    heights = [drawn.bar_at(name, sideways=False).height for name in ("Jan 2026", "Feb", "Jun")]
    assert heights == pytest.approx([heights[0] * n for n in (1, 2, 6)])


@pytest.mark.parametrize(
    "name", ["'x' * 90 + f' {n} ' + 'y' * 90", "f'{n % 2} ' + '東' * 90 + f'{n}'"]
)
@sealed
async def test_shortened_names_still_differ(draw, name):
    drawn = await draw(f"plt.barh([{name} for n in range(25)], 1)")
    assert len({words for words in drawn.words if "…" in words}) == 25


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("pd.Series({2025: 1, 2026: 2}).plot()", {"2025", "2026"}),
        ("pd.Series([200, 800]).plot.bar(logy=True)", {"200", "800"}),
        ("plt.plot([0, 2e9]); plt.ylabel('net_sales')", {"1.5B", "Net sales"}),
        ("plt.plot([0, 4e-5])", {"0.00002"}),
        ("plt.gca().bar_label(plt.bar([1, 2], [2131290.2, 1234.5]))", {"2,131,290", "1,235"}),
        ("plt.bar('a', 0.125); plt.text(0, 0.1, f'${0.125:.2f}')", {"$0.13"}),
        ("plt.pie([1, 7], autopct='%.0f%%')", {"13%", "88%"}),
        ("plt.pie([50] + [2] * 25, labels=range(26))", {"50.0% 0", "34.0% 17 others"}),
        ("pd.Series({('N', 2025): 1, ('S', 2026): 2}).plot.bar()", {"N, 2025", "S, 2026"}),
        ("plt.bar(['2010-11', '2011-12'], 1)", {"2010-11", "2011-12"}),
        ("plt.bar(['2026-03-09', '2025-01-05'], 1)", {"9 Mar 2026", "5 Jan 2025"}),
        ("pd.Series(1, pd.bdate_range('2026-01-08', periods=4)).plot()", {"8 Jan 2026", "12 Jan"}),
        ("pd.Series(1, pd.date_range('2026-01-04', periods=4, freq='W')).plot()", {"4 Jan 2026"}),
        ("plt.legend(*plt.scatter([1, 2], [1, 2], c=[7, 9]).legend_elements())", {"7", "9"}),
    ],
)
@sealed
async def test_labels_read_plainly(draw, code, expected):
    assert expected <= set((await draw(code)).words)


@sealed
async def test_own_colours_are_exchanged_one_for_one_with_their_legend(draw):
    drawn = await draw(
        "from matplotlib.patches import Patch\n"
        "colours = ['red', 'green', 'crimson', 'grey']\n"
        "plt.bar(range(4), 1, color=colours)\n"
        "plt.legend(handles=[Patch(color=each, label=each) for each in colours])"
    )
    fills = [bar[4] for bar in drawn.bars]
    assert fills == list(drawn.key.values()) and len(set(fills)) == 4
    assert (fills[0], fills[1], fills[3]) == ("#d55e00", "#009e73", "#808080")


@sealed
async def test_a_line_on_twin_axes_differs_from_the_bars(draw):
    drawn = await draw("b = plt.bar(0, 1); plt.legend([b, *plt.twinx().plot([1, 2])], ['b', 'l'])")
    assert drawn.key == {"b": drawn.bars[0][4], "l": drawn.lines[0]}
    assert drawn.key["b"] != drawn.key["l"]


TWO = "two = pd.DataFrame({'web': [5, 1], 'shop': [2, 9]}, ['N', 'S'])\n"


@pytest.mark.parametrize(
    ("code", "kind", "highest", "lowest"),
    [
        ("two.web.plot.barh()", "bar", (5, "N", ""), (1, "S", "")),
        ("two.plot.bar()", "grouped_bar", (9, "S", "shop"), (1, "S", "web")),
        ("two.plot.bar(stacked=True)", "stacked_bar", (10, "S", ""), (7, "N", "")),
        ("two.plot()", "line", (9, "S", "shop"), (1, "S", "web")),
        ("plt.pie([1, 3], labels=two.index)", "pie", (75, "S", ""), (25, "N", "")),
        ("two.boxplot()", "box", (5.5, "shop", ""), (3, "web", "")),
        ("two.plot.scatter('web', 'shop')", "scatter", (9, "1", ""), (2, "5", "")),
        ("plt.hist([0, 1, 1, 3], bins=3)", "histogram", (2, "1 – 2", ""), None),
        (
            "plt.imshow(two); plt.xticks([0, 1], two.columns); plt.yticks([0, 1], two.index)",
            "heatmap",
            (9, "shop", "S"),
            (1, "web", "S"),
        ),
    ],
)
@sealed
async def test_a_chart_says_what_it_shows(draw, code, kind, highest, lowest):
    chart = (await draw(TWO + code)).chart
    ends = [end and (end.value, end.label, end.series) for end in (chart.highest, chart.lowest)]
    assert [chart.kind, *ends] == [kind, highest, lowest]


@sealed
async def test_short_bars_have_a_label_on_their_side_of_nought(draw):
    drawn = await draw("plt.bar(['a', 'b', 'c'], [0.32, 0.11, -1.07])")
    assert {"0.2", "-1.0"} <= set(drawn.words)
