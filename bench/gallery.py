"""Draw awkward data with plain code, to be looked at: `python -m bench.gallery OUT_DIR [NAME...]`.

Each chart is saved alone, and on contact sheets at full size and at a phone's width.
"""

import asyncio
import io
import sys
from pathlib import Path

from PIL import Image

from bot.settings import Settings
from bot.wiring import new_runner
from cards.alt import alt_text

PHONE = 340

DATA = """
rng = np.random.default_rng(1)
regions = ["North", "South", "East", "West"]
long = [f"{what} department of the {where} regional office" for where in regions + ["Central"]
        for what in "Sales Legal Finance Support Research Logistics Marketing Purchasing".split()]
days = pd.date_range("2023-01-01", periods=1096)
df = pd.DataFrame({
    "order_date": rng.choice(days, 1500), "region": rng.choice(regions, 1500),
    "channel": rng.choice(["Online", "Retail", "Partner"], 1500), "unit": rng.choice(long, 1500),
    "net_revenue": rng.lognormal(8, 0.7, 1500), "unit_count": rng.integers(1, 30, 1500),
    "margin": rng.normal(0.1, 0.2, 1500),
})
def by(*keys): return df.groupby(list(keys)).net_revenue.sum()
def series(names, size=1000): return pd.Series(rng.uniform(0.1, 1, len(names)) * size, names)
month, year = df.order_date.dt.to_period("M"), df.order_date.dt.year
"""

CASES = {
    "bar": "by('region').plot.bar(title='Revenue by region')",
    "bar_untitled": "by('channel').plot(kind='bar', color='skyblue', rot=45)",
    "bar_long": "by('unit').sort_values(ascending=False).plot.bar(title='Revenue by unit')",
    "bar_top_ten": """
top = by('unit').nlargest(10)
plt.figure(figsize=(14, 8)); plt.bar(top.index, top.values, color='steelblue')
for i, v in enumerate(top): plt.text(i, v, f'${v:,.0f}', ha='center', va='bottom', fontsize=8)
plt.axhline(top.mean(), color='red', linestyle='--', label='Average'); plt.legend()
plt.xticks(rotation=45, ha='right'); plt.title('Top ten units', fontsize=20); plt.tight_layout()""",
    "bar_200": "series([f'Product {n}' for n in range(200)]).sort_values().plot.bar(title='Stock')",
    "bar_alike": """
names = [f'Framework agreement for the supply of office goods, lot {n}, renewed' for n in range(30)]
series(names).plot.barh(title='Contracts')""",
    "bar_negative": """
change = series(long[:8]) - 500
fig, ax = plt.subplots(figsize=(12, 6))
bars = ax.bar(change.index, change, color=['green' if v > 0 else 'red' for v in change])
ax.bar_label(bars, fmt='%.0f'); ax.set_title('Change on last year'); ax.set_ylabel('net_change')""",
    "bar_billions": """
ax = series(regions, 9e9).plot.bar(title='Assets'); ax.bar_label(ax.containers[0])""",
    "bar_tiny": "series(regions, 4e-5).plot.bar(title='Defect rate', yerr=[2e-6] * 4, capsize=4)",
    "bar_days": "series(days[::7][:20]).plot.bar(title='Orders by week')",
    "bar_periods": "by(month).plot.bar(title='Revenue by month')",
    "bar_month_ends": """
s = df.set_index('order_date').net_revenue.resample('ME').sum()[-12:]
plt.bar(s.index, s.values); plt.title('Revenue by month')""",
    "bar_labelled_hours": "ax = series(range(24)).plot.bar(); ax.bar_label(ax.containers[0])",
    "bar_bins": "df.groupby(pd.cut(df.net_revenue, range(0, 16_001, 2000))).size().plot.bar()",
    "bar_tuples": "by('region', 'channel').plot.bar(title='Revenue by region and channel')",
    "bar_years": "s = by(year); plt.bar(s.index, s.values); plt.title('Revenue by year')",
    "grouped": """
ax = by('region', 'channel').unstack().plot.bar(title='Revenue by region and channel')
for bars in ax.containers: ax.bar_label(bars, fmt='{:,.0f}')""",
    "stacked": """
ax = by(year, 'region').unstack().plot.bar(stacked=True, colormap='Set2', title='Revenue by year')
for bars in ax.containers: ax.bar_label(bars, label_type='center')""",
    "stacked_15": "by('region', 'unit').unstack()[long[:15]].plot.bar(stacked=True)",
    "line_daily": """
s = pd.Series(rng.normal(0, 1e5, 1096).cumsum(), days)
plt.figure(figsize=(14, 6)); plt.plot(s, label='Daily')
plt.plot(s.rolling(60).mean(), label='Mean')
plt.annotate('Peak', (s.idxmax(), s.max()), (20, 20), textcoords='offset points',
             arrowprops={'arrowstyle': '->'})
plt.title('Balance'); plt.xticks(rotation=45); plt.grid(True)""",
    "line_pandas_daily": "series(days).cumsum().plot(title='Running total')",
    "line_15": """
frame = pd.DataFrame(rng.normal(1, 3, (24, 15)).cumsum(0), pd.period_range('2024-01', periods=24,
    freq='M'), [f'Store {n}' for n in range(15)]); frame.plot(title='Growth by store')""",
    "line_gaps": """
pd.Series([3, 4, None, 6, None, None, 5, 7, 8], range(2018, 2027), name='head_count').plot()""",
    "line_text_months": """
s = by(month); plt.plot(s.index.astype(str), s.values, marker='o'); plt.xticks(rotation=90)
plt.title('Monthly net revenue after returns and discounts, in every region and channel, from the '
          'first order of 2023 to the last of 2025'); plt.ylabel('net_revenue')""",
    "line_own_dates": """
import matplotlib.dates as md
fig, ax = plt.subplots(); ax.plot(days, series(days).rolling(30).mean(), color='#ff00ff')
ax.xaxis.set_major_locator(md.MonthLocator())
ax.xaxis.set_major_formatter(md.DateFormatter('%b %Y'))
ax.yaxis.set_major_formatter('${x:,.0f}'); fig.autofmt_xdate(); ax.set_title('Price')""",
    "line_hours": "series(pd.date_range('2026-03-01', periods=60, freq='h')).plot(title='Load')",
    "twin": """
s = by(month)[-12:]; fig, ax = plt.subplots(figsize=(12, 6))
ax.bar(s.index.astype(str), s, label='Revenue')
right = ax.twinx()
right.plot(s.index.astype(str), series(s.index, 0.3), marker='o', label='Margin')
ax.set_ylabel('Revenue'); right.set_ylabel('Margin'); ax.legend(loc=2); right.legend(loc=1)
plt.title('Revenue and margin')""",
    "pareto": """
s = by('unit').nlargest(12); ax = s.plot.bar(title='Pareto')
(s.cumsum() / s.sum()).plot(ax=ax.twinx(), color='red', marker='D')""",
    "area": "by(month, 'region').unstack().plot.area(title='Revenue by month')",
    "pie": "by('region').plot.pie(autopct='%1.1f%%', title='Share of revenue')",
    "pie_25": "by('unit')[:25].plot.pie(autopct='%1.1f%%', figsize=(9, 9), title='Share by unit')",
    "pie_slivers": """
plt.pie([900, 80, 9, 6, 4, 0.2], labels=['Card', 'Transfer', 'Cash', 'Cheque', 'Voucher', 'Barter'],
        autopct='%1.1f%%', startangle=90); plt.axis('equal'); plt.title('Payments')""",
    "pies": "by('region', 'channel').unstack().plot.pie(subplots=True, autopct='%.0f%%')",
    "heatmap_on_top": """
plt.matshow(by('region', 'unit').unstack()[long[:6]]); plt.colorbar(); plt.title('Revenue')
plt.xticks(range(6), long[:6]); plt.yticks(range(4), sorted(regions))""",
    "heatmap": """
grid = by('region', year).unstack(); fig, ax = plt.subplots(); image = ax.imshow(grid, cmap='jet')
ax.set_xticks(range(3), grid.columns); ax.set_yticks(range(4), grid.index)
for (y, x), v in np.ndenumerate(grid): ax.text(x, y, f'{v:,.0f}', ha='center', va='center')
fig.colorbar(image, label='net_revenue'); ax.set_title('Revenue by region and year')""",
    "histogram": """
plt.hist(df.net_revenue, bins=30, color='lightgreen', edgecolor='black'); plt.xlabel('net_revenue')
plt.axvline(df.net_revenue.median(), color='red', label='Median'); plt.legend()
plt.title('Orders')""",
    "histograms": "df[['net_revenue', 'unit_count', 'margin']].hist(figsize=(12, 8))",
    "box": "df.boxplot(column='net_revenue', by='region')",
    "box_long": "df[df.unit.isin(long[:12])].boxplot(column='margin', by='unit', rot=90)",
    "scatter_200k": """
x = rng.normal(0, 1, 200_000); plt.scatter(x * 1e6, x + rng.normal(0, 1, 200_000))
plt.xlabel('order_value'); plt.ylabel('risk_score')""",
    "scatter_coloured": """
df.plot.scatter('unit_count', 'net_revenue', c='margin', cmap='RdYlGn', logy=True)""",
    "scatter_named": """
g = df.groupby('unit')[['net_revenue', 'margin']].mean()[:20]; plt.scatter(g.net_revenue, g.margin)
for name, row in g.iterrows():
    plt.annotate(name.replace(' department of the', ',')[:-16], tuple(row))""",
    "side_by_side": """
fig, (a, b) = plt.subplots(1, 2, figsize=(16, 6)); fig.suptitle('Overview')
by('unit').nlargest(5).plot.bar(ax=a, title='Top units'); by(month).plot(ax=b, title='By month')""",
    "dashboard": """
fig, axes = plt.subplots(2, 2, figsize=(15, 10)); fig.suptitle('Sales', fontsize=22)
by('region').plot.bar(ax=axes[0, 0], title='By region'); df.margin.plot.hist(ax=axes[1, 1])
by(month, 'channel').unstack().plot(ax=axes[0, 1], title='By month and channel')
by('channel').plot.pie(ax=axes[1, 0], autopct='%.0f%%', title='By channel')
plt.figtext(0.5, 0.01, 'Source: the order book', ha='center')""",
    "japanese": """
plt.rcParams['font.family'] = 'MS Gothic'
names = [f'{city}支店の法人営業部第{n}課' for city in ('東京', '大阪', '名古屋') for n in (1, 2, 3)]
series(names, 5e7).plot.bar(ylabel='売上高（円）',
    title='２０２６年度上半期における支店別および部門別の売上高の比較（返品と値引きを除く、税抜き）')""",
    "korean": """
pd.DataFrame(rng.uniform(1, 9, (4, 2)), ['서울특별시', '부산광역시', '제주특별자치도', '경기도'],
    ['온라인 매출', '매장 매출']).plot.bar(
    title='2026년 상반기 지역별 온라인 및 오프라인 매장 매출 비교 (단위: 십억 원)')""",
    "chinese": """
shares = series(['华东地区', '华南地区', '西北地区', '東北地區'])
shares.plot.pie(autopct='%.0f%%', title='各地区销售额占比')""",
    "radar": """
ax = plt.subplot(polar=True); angles = np.linspace(0, 2 * np.pi, 5)
ax.plot(angles, [3, 4, 2, 5, 3]); ax.set_xticks(angles[:4], regions); ax.set_title('Scores')""",
    "inset": """
fig = plt.figure(); fig.add_axes([0.15, 0.15, 0.8, 0.75]).plot(range(9))
fig.add_axes([0.25, 0.6, 0.2, 0.2]).plot([2, 1])""",
    "seaborn_bar": """
sns.set_theme(style='darkgrid'); plt.figure(figsize=(14, 8))
sns.barplot(df[df.unit.isin(long[:8])], x='unit', y='net_revenue', hue='channel', palette='deep')
plt.xticks(rotation=45); plt.title('Mean order')""",
    "seaborn_heatmap": """
sns.heatmap(by('unit', year).unstack(), annot=True, cmap='RdYlGn'); plt.title('Revenue by unit')""",
    "seaborn_correlation": """
names = [f'{a}_{b}' for a in ('gross', 'net', 'planned') for b in ('sales', 'margin', 'unit_cost')]
frame = pd.DataFrame(rng.normal(size=(30, 9)), columns=names)
sns.heatmap(frame.corr(), annot=True, fmt='.2f', cmap='coolwarm', center=0, square=True)""",
    "seaborn_box": "sns.boxplot(df, x='region', y='net_revenue', hue='channel', palette='Set2')",
    "seaborn_histogram": "sns.histplot(df, x='margin', hue='channel', kde=True)",
    "seaborn_scatter": """
sns.scatterplot(df, x='margin', y='net_revenue', hue='region', size='unit_count')""",
    "seaborn_line": """
sns.lineplot(df.assign(month=month.dt.to_timestamp()), x='month', y='net_revenue', hue='region',
             errorbar=None, palette=['red', 'green', 'blue', 'brown'])""",
    "seaborn_pairs": "sns.pairplot(df[:300], hue='channel'); plt.show()",
}


def script(name):
    imports = "import seaborn as sns" if name.startswith("seaborn") else ""
    return f"{imports}{DATA}{CASES[name]}"


def sheet(images, width, columns):
    """Each image goes to the foot of the shortest column."""
    page, feet = (
        Image.new("RGB", (columns * (width + 8), 1100 * len(images)), "#888"),
        [0] * columns,
    )
    for image in images:
        column, height = feet.index(min(feet)), image.height * width // image.width
        scaled = image.resize((width, height), Image.Resampling.LANCZOS)
        page.paste(scaled, (column * (width + 8) + 4, feet[column] + 4))
        feet[column] += height + 8
    return page.crop((0, 0, page.width, max(feet)))


def save(pictures, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, png in pictures.items():
        (folder / f"{name}.png").write_bytes(png)
    images = [Image.open(io.BytesIO(png)).convert("RGB") for png in pictures.values()]
    for label, width, columns, count in [("sheet", 660, 3, 9), ("phone", PHONE, 5, 20)]:
        for start in range(0, len(images), count):
            page = sheet(images[start : start + count], width, columns)
            page.save(folder / f"{label}-{start // count + 1}.png")


async def draw(names):
    runner, pictures = new_runner(Settings(), most_cells=1000), {}
    async with runner.sandbox:
        for name in names:
            outcome = await runner.execute(script(name), [])
            for chart in outcome.charts:
                pictures[name] = chart.png
                print(f"{name}, {len(chart.png) // 1000} kB: {alt_text(chart)}")
            if not outcome.charts:
                print(f"{name} FAILED: {outcome.error}")
    return pictures


if __name__ == "__main__":
    save(asyncio.run(draw(sys.argv[2:] or CASES)), Path(sys.argv[1]))
