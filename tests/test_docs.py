"""The settings table is generated: `python -m tests.test_docs` prints it."""

from pathlib import Path

from bot.settings import Settings, variable


def settings_table():
    rows = [
        f"| `{variable(name)}` | {f'`{field.default}`' if field.default else ''} "
        f"| {field.description} |"
        for name, field in Settings.model_fields.items()
    ]
    return "\n".join(["| Setting | Default | Meaning |", "|---|---|---|", *rows])


def test_the_settings_page_is_current():
    page = Path(__file__).parents[1] / "docs/settings.md"
    assert f"\n\n{settings_table()}\n\n" in page.read_text(encoding="utf-8")


if __name__ == "__main__":
    print(settings_table())
