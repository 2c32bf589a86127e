"""SHEETMATE_HIDE_CELLS, switched on in a bot that has already shown cells to its model."""

import json
import re

from tests.standins.model import python
from tests.standins.program import Bot
from tests.standins.teams import Chat

LEDGER = b"""Ledger of Titlewick Ltd

day,city,product,amount
1987-06-19,Quokkaton,Zibeline,731942
1987-06-20,Wombatford,Zibeline,618253
1987-06-21,Quokkaton,Yttrium,594867
1987-06-22,Numbatby,Yttrium,483176
Grand total Sumwick,,,2428238

Source: Footwick office
"""
FILES = {"ledger.csv": LEDGER}
IN_FILE = {"titlewick", "sumwick", "footwick", "quokkaton", "wombatford", "zibeline"}
IN_FILE |= {"1987", "731942", "483176", "2428238"}
CANARIES = IN_FILE | {"numbatby", "yttrium", "618253", "594867", "1326809", "607059", "607060"}

TOTAL = python("answer(f'The total is {df.amount.sum():,}.')")
TOP = python(
    "s = df.groupby('city').amount.sum()\nanswer(f'{s.idxmax()}: {s.max():,}', table=s)  # mine"
)
QUOTING = python("answer(f\"{df[df.city == 'Quokkaton'].amount.sum():,} in all\")")
MISSPELT = python("df[df.city == 'Wombatfort'].amount.sum()")
PIVOT = python(
    "wide = df.pivot_table(index='product', columns='city', values='amount', aggfunc='sum')\n"
    "keep(df.city[0], wide)"
)


def sent(model):
    """The canaries that reached the model since this was last asked."""
    assert model.requests and not model.script
    text = re.sub(r"(?<=\d),(?=\d)", "", json.dumps(model.requests)).casefold()
    model.requests.clear()
    return {each for each in CANARIES if each in text}


def ask(chat, model, question, *replies, files=None):
    model.will_say(*replies)
    return chat.ask(question, files)


def test_no_cell_reaches_the_model_though_all_did_before_the_switch(cloud, model, tmp_path):
    with Bot(cloud, tmp_path) as bot:
        old, waiting = Chat(cloud, bot), Chat(cloud, bot)
        look = python("print(set_aside['ledger.csv'], df)")
        ask(old, model, "total?", look, TOTAL, files=FILES)
        assert sent(model) >= IN_FILE
        assert "1,326,809" in ask(old, model, "and the first city?", QUOTING).text
        old.ask("save monthly")
        offer = ask(old, model, "in Wombatfort?", MISSPELT, MISSPELT, MISSPELT)
        waiting.ask("approve on", FILES)
        proposal = ask(waiting, model, "the first city?", QUOTING)
        assert "1326809" in sent(model)
        bot.kill()

        with Bot(cloud, tmp_path, SHEETMATE_HIDE_CELLS="true") as hiding:
            old.bot = waiting.bot = hiding
            what_came_before(old, offer, waiting, proposal, model)
            each_step(Chat(cloud, hiding), model)
            kept_tables(Chat(cloud, hiding), model)
            assert "Traceback" not in hiding.log


def what_came_before(chat, offer, waiting, proposal, model):
    model.will_say(TOTAL)
    assert "2,428,238" in chat.press(offer, "Use “Wombatford”").text
    assert model.requests[0][-1]["content"].endswith("\nin Wombatfort?")
    assert not sent(model)

    assert "1,326,809" in chat.ask("run monthly").text
    ask(chat, model, "which city leads?", TOP)
    assert "and the first city?" in str(model.requests) and not sent(model)

    asked = chat.ask("run monthly", {"next.csv": LEDGER.replace(b"city", b"town")})
    stopped = chat.press(asked, "Run with these", **{"box:city": "city"})
    model.will_say(TOTAL)
    assert "2,428,238" in chat.press(stopped, "Have the model adapt it").text
    assert not sent(model)

    model.will_say(python("int(df.city[0])"))
    anew = waiting.decide(proposal, "Run")
    assert "int(df.city[0])" in anew.text and "Run" in anew.buttons
    model.will_say(TOP)
    repaired = waiting.decide(anew, "Run")
    model.will_say(TOTAL)
    changed = waiting.decide(repaired, "Change", question="just the total")
    assert "# mine" in str(model.requests[-1]) and not sent(model)
    assert "2,428,238" in waiting.decide(changed, "Run").text


def each_step(chat, model):
    assert "Titlewick" in chat.ask("", FILES).text
    steps = [
        "print(df, set_aside['ledger.csv'])",
        "n = 1\nint(df.city[0])",
        "raise type(df.city[0], (Exception,), {})(f'\\nat line {df.amount[0]}: x')",
        "df[df.day > '2020-01-01'].amount.sum()",
    ]
    card = ask(chat, model, "which city leads?", *map(python, steps), TOP)
    assert "Quokkaton: 1,326,809" in card.text and ["Numbatby", "483,176"] in card.rows
    system, _, *rest = (each["content"] for each in model.requests[-1])
    assert "4 rows, 4 columns\n" in system and '- "amount" integer' in system
    assert "You never see a cell" in system and "only print()" not in system
    printed, failed, forged, outside = rest[1::2]
    assert "cannot see what code prints" in printed and "outside the file's dates" in outside
    assert "ValueError at line 2: int(df.city[0])" in failed and "\nException" in forged
    assert not sent(model)

    withheld = ask(chat, model, "in Wombatfort?", MISSPELT, MISSPELT, MISSPELT)
    assert "Nearest to it: “Wombatford”" in withheld.text and "Use “" not in str(withheld.buttons)
    assert "# mine" in model.requests[0][2]["content"]
    loose = python("df[df.city.str.casefold() == 'numbat' + 'by'].amount.sum()")
    card = ask(chat, model, "and the last?", "It was 8,400.", loose)
    assert "483,176" in card.text and "not computed" in model.requests[-1][-1]["content"]
    assert not sent(model)


def kept_tables(chat, model):
    assert "“Quokkaton”" in ask(chat, model, "pivot and keep it", PIVOT, files=FILES).text
    listed = chat.ask("files")
    (quoting,) = (each for each in listed.buttons if re.match("Chart .* by product", each))
    assert any(each in quoting.casefold() for each in CANARIES)
    model.will_say(python("df.select_dtypes('number').sum().sum()"))
    assert "2,428,238" in chat.press(listed, quoting).text
    system = model.requests[-1][0]["content"]
    assert "`df` is the kept table" in system and "df = tables" not in system
    narrowed = python("keep(tables['ledger.csv'].city[0], df[['product']])")
    ask(chat, model, "keep only the products", narrowed)
    ask(chat, model, "how many?", python("len(df)"))  # the pivot is gone, and its question stays
    assert "Chart … by product" in model.requests[-1][3]["content"]
    assert not sent(model)
