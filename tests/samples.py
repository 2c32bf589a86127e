"""A small sales file, and code that a model might write about it."""

from datetime import date, timedelta

from tests.standins.model import python

SALES = b"""date,region,units,revenue
2026-01-05,North,3,1200.50
2026-01-19,South,1,450.00
2026-02-02,North,2,800.25
2026-02-16,West,9,3100.00
2026-03-09,South,4,1500.75
2026-03-23,West,1,99.50
"""
FILES = {"sales.csv": SALES}

BY_REGION_CODE = """\
totals = df.groupby("region")["revenue"].sum().sort_values(ascending=False)
totals.plot.bar(title="Revenue by region")
top = totals.index[0]
answer(f"{top} sold most: {totals[top]:,.2f}.", value=top, table=totals)"""
BY_REGION = python(BY_REGION_CODE)
BY_MONTH = python('df.groupby(df["date"].dt.to_period("M"))["revenue"].sum()')
TOTAL = python('answer(f"The total is {df.revenue.sum():,.2f}.", value=df.revenue.sum())')


def _order(n):
    """One a day, from 1 January to 15 March."""
    day = date(2026, 1, 1) + timedelta(days=n)
    city = ["Tokyo", "Osaka", "São Paulo"][n % 3]
    product = "Cake" if n < 3 else "tea" if n == 3 else ["Tea", "Coffee"][n % 2]
    size = "large" if n == 9 else [5, 12][n % 2]
    amount = "" if n == 2 else f"${100 + n}.50"
    cells = [1000 + n, day, f"{day} 09:30", city, product, n % 5 + 1, amount, f"{n}%", size]
    return ",".join(map(str, [*cells, f"C{n % 4}"]))


ORDERS = "\n".join(
    ["id,date,time,city,product,qty,amount,margin,size,customer", *map(_order, range(74)), ""]
).encode()
