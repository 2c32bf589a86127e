import pytest

from analysis.checks.figures import Known

OUTPUT = "North 1234567.891\nshare 0.4335\nday 2026-03-09\n12 345\np 1.5e-05\nchange -17.25"


@pytest.mark.parametrize(
    "text",
    [
        "1,234,567.89 or 1,234,568",
        "1.234.567,89 oder 1 234 568",
        "about 1.2 million, $1.23M, 123万",
        "43% or 43.4 percent",
        "on 9 March 2026, or 09.03.2026",
        "12 and 345",
        "about 1,235,000, or 1,200,000",
        "p = 0.000015",
        "fell by 17.3",
        "1. Q3 was best\n2. H1 was not",
        "123万4568円, or USD1,234,568, or 1'234'568",
        "March 9th, 3月9日, in 2026",
        "twelve, and one of the two",
        "p < 0.001, with a 95% interval, on a scale of -1 to 1",
        "1件あたり345円、1건당 345원",
        "from 1 to 31 March",
        "１２ and ３４５",
    ],
)
def test_rounded_scaled_and_local_forms_are_supported(text):
    assert Known(OUTPUT).unsupported(text) == []


@pytest.mark.parametrize(
    ("text", "invented"),
    [
        ("It is 1,234,569.", "1,234,569"),
        ("about 1.3 million", "1.3"),
        ("about 1,000,000", "1,000,000"),
        ("43 orders", "43"),
        ("44%", "44"),
        ("売上は999円です", "999"),
        ("on 10.04.2026", "10.04.2026"),
        ("9 returns", "9"),
        ("on 10 March", "10 March"),
        ("in 2000", "2000"),
        ("USD999", "999"),
        ("forty-four percent", "44"),
        ("two million", "2"),
        ("1.2 milliard", "1.2"),
        ("124万5000円", "1245000"),
        ("r = .05", ".05"),
        ("p < 0.00001", "0.00001"),
        ("2,026 units", "2,026"),
        ("0.43%", "0.43"),
        ("1,234,568 million", "1,234,568"),
    ],
)
def test_others_are_not(text, invented):
    assert Known(OUTPUT).unsupported(text) == [invented]
