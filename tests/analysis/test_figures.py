import pytest
from analysis.figures import unsupported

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
    ],
)
def test_rounded_scaled_and_local_forms_are_supported(text):
    assert unsupported(text, OUTPUT) == []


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
    ],
)
def test_others_are_not(text, invented):
    assert unsupported(text, OUTPUT) == [invented]
