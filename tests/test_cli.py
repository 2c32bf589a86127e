"""The terminal commands, and what stops a command from starting."""

import json
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from tests.samples import BY_MONTH, BY_REGION, BY_REGION_CODE, TOTAL
from tests.standins.identity import APP_ID
from tests.standins.model import error, python
from tests.standins.program import COMMAND, CREDENTIALS, NO_MODEL, Bot, environment
from tests.tables.files import ROWS, Page, xlsx

LISTING_IMPORTS = {"cold": True, "PYTHONPROFILEIMPORTTIME": "1"}


def imported(done):
    return set(re.findall(r"(?m)^import time:.*\| +(\S+)$", done.stderr))


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_ask_prints_a_json_line_for_each_question(sheetmate, model, tmp_path):
    model.will_say(BY_REGION, "Hello.")
    done = sheetmate(
        "ask", "sales.csv", "-q", "top?", "-q", "hi", "--json", "--out", "out", cold=True
    )
    answer, talk = lines(done)
    assert (done.returncode, done.stderr) == (0, "")
    assert answer == {
        "status": "answered",
        "text": "West sold most: 3,199.50.\n"
        "From sales.csv: total of revenue by region, over all 6 rows.",
        "value": "West",
        "table": {
            "columns": ["region", "revenue"],
            "rows": [["West", 3199.5], ["North", 2000.75], ["South", 1950.75]],
        },
        "charts": [str(tmp_path / "out/chart-1.png")],
        "code": BY_REGION_CODE,
        "model_calls": 1,
    }
    assert Path(answer["charts"][0]).read_bytes().startswith(b"\x89PNG")
    assert (talk["status"], talk["text"], talk["code"]) == ("talk", "Hello.", None)
    assert len(model.requests[1]) == 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "sales.csv"]


def test_ask_is_interactive_without_questions(sheetmate, model):
    model.will_say(TOTAL, BY_MONTH)
    done = sheetmate("ask", "sales.csv", typed="total?\n\nreset\nby month?\n")
    for expected in (
        "6 rows, 4 columns",
        "The total is 7,151.00.",
        "cleared",
        "2026-02  3,900.25",
    ):
        assert expected in done.stdout
    assert len(model.requests[1]) == 2


def test_a_failed_question_exits_1_and_the_rest_are_still_asked(sheetmate, model):
    model.will_say(error(401), TOTAL)
    done = sheetmate("ask", "sales.csv", "-q", "one", "-q", "two", "--json")
    assert done.returncode == 1
    assert [line["status"] for line in lines(done)] == ["failed", "answered"]


def test_ask_says_which_file_it_passed_over(sheetmate, tmp_path):
    (tmp_path / "deck.pdf").write_bytes(b"%PDF-1.7")
    assert (
        "deck.pdf: This is a PDF" in sheetmate("ask", "sales.csv", "deck.pdf", "-q", "help").stderr
    )


def test_a_chart_that_cannot_be_saved_does_not_lose_the_answer(sheetmate, model):
    model.will_say(BY_REGION)
    done = sheetmate("ask", "sales.csv", "-q", "top?", "--out", "sales.csv/charts")
    assert done.returncode == 1 and "West sold most" in done.stdout and "--out" in done.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP])
def test_ask_leaves_nothing_behind_when_stopped_on_an_open_pipe(cloud, model, tmp_path, stop):
    model.will_say("Hello.")
    settings = environment(cloud, TMPDIR=str(tmp_path))
    with subprocess.Popen(
        [COMMAND, "ask"], env=settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdin.write(b"caf\xe9\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"Hello.\n" and list(tmp_path.glob("sheetmate-*"))
        process.send_signal(stop)
        assert process.wait(30) == 130
    assert not list(tmp_path.glob("sheetmate-*"))


def test_a_cell_cannot_drive_the_terminal(sheetmate, model):
    model.will_say(python("answer('a\\x1b[Jb', table=['c\\x1b]x;d\\x07'])"))
    assert "\x1b" not in sheetmate("ask", "sales.csv", "-q", "show").stdout


def test_inspect(sheetmate):
    (table,) = json.loads(sheetmate("inspect", "sales.csv", "--json", "--rows", "all").stdout)[
        "tables"
    ]
    assert (table["name"], table["row_count"], table["notes"]) == ("sales.csv", 6, [])
    assert [column["type"] for column in table["columns"]] == ["date", "text", "integer", "number"]
    assert table["rows"][5] == ["2026-03-23", "West", 1, 99.5]
    done = sheetmate("inspect", "sales.csv", "--rows", "2", **LISTING_IMPORTS)
    assert "Showing 2 of 6 rows" in done.stdout
    assert imported(done) & {"bot.cli", "aiohttp", "openai", "pandas", "sqlalchemy"} == {"bot.cli"}


def test_the_sandbox_is_started_before_the_commands_own_imports(sheetmate, tmp_path):
    (tmp_path / "personas").symlink_to(Path(pytest.__file__).parent)  # which stops it there
    done = sheetmate("ask", **LISTING_IMPORTS)
    assert "generated code can read" in done.stderr and "bot.wiring" in imported(done)
    assert not imported(done) & {"bot.terminal", "bot.conversation", "cards.html"}


def test_version(sheetmate):
    assert re.fullmatch(r"sheetmate \d+\.\d+\S+\n", sheetmate("--version").stdout)


def test_a_reading_is_corrected_with_the_words_that_its_note_gives(sheetmate, tmp_path):
    (tmp_path / "n.csv").write_text("n\n1.234\n2.345\n")
    (tmp_path / "script.py").write_text("df.n.max()")
    words = re.search(r"say “(.+)”", sheetmate("inspect", "n.csv").stdout)[1]
    assert (
        lines(sheetmate("run", "script.py", "n.csv", "--json", "--say", words))[0]["value"] == 2345
    )


def test_inspect_gives_a_table_for_each_sheet(sheetmate, tmp_path):
    (tmp_path / "book").write_bytes(xlsx(A=Page(ROWS), B=Page(ROWS[:2], is_hidden=True)))
    first, second = json.loads(sheetmate("inspect", "book", "--json").stdout)["tables"]
    assert (first["name"], second["name"], second["rows"]) == ("book/A", "book/B", [["Leeds", 3]])
    assert first["notes"] == ["book: I also read the hidden sheet “B”."]


def test_run_takes_code_copied_from_a_card(sheetmate, tmp_path):
    (tmp_path / "script.py").write_text(f"if True:\n\u00a0\u00a0pass\n{BY_REGION_CODE}", "utf-8")
    for number in (1, 2):
        (line,) = lines(
            sheetmate(
                "run", "script.py", "sales.csv", "--json", cold=number == 1, SHEETMATE_MODEL=""
            )
        )
        assert (line["value"], line["model_calls"]) == ("West", 0)
        assert line["charts"] == [str(tmp_path / f"sheetmate-charts/chart-{number}.png")]


@pytest.mark.parametrize(
    ("script", "status", "said"),
    [
        ("print(df.units.sum())", 0, "20\n"),
        ("open('/etc/hostname').read()", 1, "PermissionError"),
        ("print('step 1'); df.units.max()", 0, "step 1\n\nThe result is 9"),
        ("total = 1", 1, "gave no result"),
    ],
)
def test_run_reports_how_the_script_ended(sheetmate, tmp_path, script, status, said):
    (tmp_path / "script.py").write_text(script)
    done = sheetmate("run", "script.py", "sales.csv")
    assert done.returncode == status and said in done.stdout


@pytest.mark.parametrize(
    ("command", "settings", "cause"),
    [
        ("inspect missing.csv", {}, "missing.csv: It cannot be opened"),
        ("inspect empty.csv", {}, "empty.csv: "),
        ("inspect sales.csv", {"SHEETMATE_MAX_COLUMNS": "3"}, "columns"),
        ("ask sales.csv empty.csv -q total", {}, "empty.csv: "),
        ("inspect sales.csv --say hello", {}, "is not a correction"),
        ("run missing.py sales.csv", {}, "missing.py"),
        ("ask -q hi", {"SHEETMATE_MODEL": ""}, "Set SHEETMATE_MODEL"),
        ("serve", CREDENTIALS | NO_MODEL, "Set SHEETMATE_MODEL"),
        ("ask -q hi", {"SHEETMATE_MAX_TURNS": "0"}, "SHEETMATE_MAX_TURNS is not valid"),
        ("ask -q hi", {"SHEETMATE_PERSONA": "../x"}, "choose from analyst, gilgamesh"),
        ("ask -q hi", {"OPENAI_BASE_URL": "http://localhost:port"}, "OPENAI_BASE_URL is not valid"),
        ("serve", {"MicrosoftAppId": "my bot"}, "MicrosoftAppId is not valid: give the id of"),
        ("serve", {"MicrosoftAppType": "UserAssignedMSI"}, "set MicrosoftAppId, MicrosoftAppT"),
        ("serve", {"SHEETMATE_DATABASE_URL": "mysql://host/db"}, "give postgresql://"),
        ("doctor", {"OPENAI_BASE_URL": "http://127.0.0.1:99999"}, "OPENAI_BASE_URL is not valid"),
        ("doctor", {"SHEETMATE_PUBLIC_URL": "https://bot..example"}, "give a whole address"),
        ("doctor", {"OPENAI_API_KEY": "“key”"}, "curly quote"),
        ("serve", {"SHEETMATE_DATABASE_URL": "postgresql:///a?port=x"}, "bad host or port"),
        ("serve --port 70000", {}, "--port"),
        ("serve", {"MicrosoftAppId": APP_ID}, "TenantId, SHEETMATE_CERTIFICATE or MicrosoftAppP"),
        ("serve --playground", CREDENTIALS, "does not start while Teams credentials are set"),
        ("serve", CREDENTIALS | {"SHEETMATE_GRAPH_URL": "http://localhost"}, "https://"),
        (
            "serve --playground",
            {"SHEETMATE_DATA_DIR": "/usr/lib/sheetmate-data"},
            "can read",
        ),
    ],
)
def test_refusals_exit_2_with_the_cause(sheetmate, tmp_path, command, settings, cause):
    (tmp_path / "empty.csv").touch()
    done = sheetmate(*command.split(), **settings)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and "Traceback" not in done.stderr


def test_settings_come_from_a_dotenv_file_too(sheetmate, tmp_path):
    (tmp_path / ".env").write_text("SHEETMATE_MAX_TURNS=7\nUNRELATED=1\n")
    assert "0 of 7" in sheetmate("ask", "-q", "help").stdout
    (tmp_path / ".env").write_text("SHEETMATE_MAX_TURNS=7\n", encoding="utf-16")
    assert "save it as UTF-8" in sheetmate("ask", "-q", "help").stderr


def test_settings_survive_pasting_and_an_empty_one_is_unset(sheetmate, cloud):
    cloud.fail("api.openai.com/v1/chat", 401)
    sheetmate("ask", "-q", "hi", OPENAI_BASE_URL="", OPENAI_API_KEY=" key\n")
    assert [call.token for call in cloud.calls] == ["Bearer key"]


def test_a_data_folder_or_port_in_use_is_refused(sheetmate, cloud, tmp_path):
    with Bot(cloud, tmp_path, playground=True):
        assert "Another Sheetmate" in sheetmate("serve", "--playground", "--port", "0").stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = sheetmate("serve", "--playground", "--port", str(taken.getsockname()[1]))
    assert done.returncode == 2 and "already in use. Choose another with --port" in done.stderr


@pytest.mark.parametrize("name", [".env", "personas", "sheetmate-data/tables"])
def test_nothing_private_may_be_a_link_to_where_code_can_read(sheetmate, tmp_path, name):
    (tmp_path / "sheetmate-data").mkdir()
    library = Path(pytest.__file__)
    (tmp_path / name).symlink_to(
        library.with_name("py.typed") if name == ".env" else library.parent
    )
    done = sheetmate("serve")
    assert done.returncode == 2 and "generated code can read" in done.stderr
