import pytest

from tests.tables.reading import SALES, SOLD, Read, column, read, refusal


@pytest.mark.parametrize("title", ["In tonnes\n", "In tonnes,\n,\n", "In,tonnes\n\n"])
def test_titles_are_kept_in_a_note(title):
    assert read(title + SALES) == (SOLD, {"lines_above_table": {"text": "In tonnes"}})


@pytest.mark.parametrize("footer", ["Source: ledger", "\nDraft", "* Rough, not final"])
def test_footnotes_are_kept_in_a_note(footer):
    columns, notes = read(SALES + footer)
    assert columns == SOLD
    assert notes["lines_below_table"]["text"] == footer.strip().replace(",", "")


def test_a_last_row_with_only_a_name_is_data():
    assert read(SALES + "Oslo,\n")[0]["units"] == [3, 4, 9, None]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",Plan,,Actual\nsite,n,cost,n", ["site", "Plan n", "Plan cost", "Actual n"]),
        ("site,a,b,c\n,(kg),(m),(s)", ["site", "a (kg)", "b (m)", "c (s)"]),
        ("site,a,b,c\n----,--,--,--", ["site", "a", "b", "c"]),
        ("site,2019,2020,2021", ["site", "2019", "2020", "2021"]),
        ("site,30,60,90", ["site", "30", "60", "90"]),
        ("site,202401,202402,202403", ["site", "202401", "202402", "202403"]),
        (",0,1,2", ["Column 1", "0", "1", "2"]),
        ("a,a,a (2),", ["a", "a (3)", "a (2)", "Column 4"]),
    ],
)
def test_headers(header, names):
    columns, _ = read(f"{header}\nx,5,7,2\ny,8,1,6\n")
    assert list(columns.items()) == list(
        zip(names, [["x", "y"], [5, 8], [7, 1], [2, 6]], strict=True)
    )


def test_no_header():
    columns, notes = read("Leeds,3\nPerth,4\n")
    assert columns == {"Column 1": ["Leeds", "Perth"], "Column 2": [3, 4]}
    assert list(notes) == ["no_header_row"]


def test_a_word_in_the_first_row_does_not_make_it_a_header():
    assert column(["absent", "3", "4"])[0] == ["absent", "3", "4"]


def test_ragged_rows_keep_their_order():
    columns, notes = read("a,b,c\n1,2,3\n4,5\n10,11,12,\na,b,c\n13,14,15\n16,17,18\n")
    assert columns["a"] == [1, 4, 10, 13, 16]
    assert columns["c"] == [3, None, 12, 15, 18]
    assert notes == {
        "short_rows_kept": {"count": 1, "row": 3},
        "repeated_headers_left_out": {"count": 1},
    }


@pytest.mark.parametrize("end", ["\n", ",\n"])
def test_one_overlong_row_refuses_the_file_and_is_named(end):
    text = end.join(["a,b", "1,2", "3,x,4", *["5,6"] * 30, ""])
    assert refusal(text).params == {"count": 1, "row": 3, "text": "3 x 4", "file": "file.csv"}


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("site,Staff,,Cost\n\n,2023,2024,", ["site", "Staff 2023", "Staff 2024", "Cost"]),
        (",A,A,B\nsite,x,y,x", ["site", "A x", "A y", "B x"]),
        (",Plan,,\n,Q1,,Q2\nsite,n,cost,n", ["site", "Q1 n", "Q1 cost", "Q2 n"]),
        ("key,K1,K2,K3\nlabel,One,Two,Three\nsite,a,b,c", ["site", "a", "b", "c"]),
        (",13,8,8\nsite,a,b,c", ["site", "a", "b", "c"]),
        ("site,a,b,c\n,-,-,-", ["site", "a", "b", "c"]),
    ],
)
def test_headers_of_reports(header, names):
    columns, _ = read(f"{header}\nx,5,7,2\ny,8,1,6\nz,4,4,9\n")
    assert list(columns) == names and columns["site"] == ["x", "y", "z"]


@pytest.mark.parametrize("first", ["x,pending,pending", "x,,", "x,1999,2000", "x,-,-", ",4,"])
def test_an_unusual_first_row_is_not_taken_for_more_header(first):
    columns, _ = read(f"site,a,b\n{first}\ny,8,1\nz,4,4\nw,5,6\n")
    assert list(columns) == ["site", "a", "b"] and len(columns["a"]) == 4


def test_a_two_row_header_over_text():
    columns, _ = read("From,,To,\nname,city,name,city\nA,Leeds,B,Cork\nC,Perth,D,Oslo\n")
    assert list(columns) == ["From name", "From city", "To name", "To city"]


def test_the_header_can_be_chosen():
    text = "Report,final\ncity,size\nLeeds,large\nCork,small\n"
    assert Read(text).file.main_table.other_headers["header row 2"] == "city | size"
    columns, notes = read(text, "header row 2")
    assert columns == {"city": ["Leeds", "Cork"], "size": ["large", "small"]}
    assert notes["lines_above_table"] == {"text": "Report final"}
    assert list(read(text, "header rows 1 to 2")[0]) == ["Report city", "final size"]
    assert read(text, "no header")[0]["Column 1"] == ["Report", "city", "Leeds", "Cork"]
    assert refusal(text, "header row 4").params == {"first": 1, "last": 3}


def test_tables_one_below_another_are_read_apart():
    found = Read(f"{SALES}Total,16\n\nStock\n\nitem,kg,price\nNails,5,1.5\nTacks,6,2.5\n")
    assert found.tables == {
        "": SOLD,
        "table 2": {"item": ["Nails", "Tacks"], "kg": [5, 6], "price": [1.5, 2.5]},
    }
    assert found.notes["lines_above_table"] == {"text": "Stock"}


def test_pages_of_one_table_are_read_together():
    assert Read(f"Sales\n{SALES}\n" * 2).tables == {"": {k: v * 2 for k, v in SOLD.items()}}


def test_a_remark_beside_a_row_gets_a_column():
    columns, notes = read(SALES.replace("4", "4,ask again"))
    assert columns == SOLD | {"Column 3": [None, "ask again", None]} and "long_rows_kept" in notes
    assert refusal(SALES.replace("4", "4,500")).key == "rows_longer_than_header"


def test_labels_are_filled_down_only_on_request():
    text = "region,city,n\nNorth,Leeds,1\n,York,2\nSouth,Bath,3\n,Hove,4\n"
    columns, notes = read(text)
    assert columns["region"] == ["North", None, "South", None]
    filled, _ = read(text, notes["labels_look_grouped"]["instead"])
    assert filled["region"] == ["North", "North", "South", "South"]


@pytest.mark.parametrize(
    "text",
    [
        "step,owner\n1. Plan,A\n2. Build,B\n3. Ship,C\n",
        "club,city\nUnion,Berlin\nHertha,Berlin\n1. FC Köln,Köln\n",
        "task,owner\nBuy milk,A\nCall,B\nBook the flights to Rome,\n",
        "name,mail,phone,paid\nA,a@example.com,x,5\nB,b@example.com,y,6\n\nC,c@example.com,,\n",
        "id,comment,tag,owner\n1,ok,a,x\n2,fine,b,y\n3,this one is really not good,,\n",
        "date,text,amount\nPending,Coffee,\n2024-01-05,Rent,500\n2024-01-06,Food,20\n",
        "id,name,city\nA1,A,Rome\n2,B,Oslo\n3,C,Bern\n4,D,Riga\n",
        "name,q1,q2\nA,absent,sick\nB,5,6\nC,7,3\nD,9,1\n",
        "key,sprint,sprint,label,label\nP-1,S1,S2,a,b\nP-2,S1,,a,\nP-3,S2,,c,\n",
        "item,cost\nA,5\nB,6\nC,7\n\nVenue,TBD\nD,8\nE,9\n",
        "rate,paid,flag\n,Yes,\n0.25,No,1\n0.5,No,0\n0.75,Yes,1\n",
        "item,flag,paid\nA,1,Yes\nB,1,No\nC,0,Yes\nD,1,Yes\nE,0,No\n,1,No\n",
        "name,2023,2024\nA,2010,1990\nB,2050,1980\n",
    ],
)
def test_every_row_under_a_plain_header_is_data(text):
    [table] = Read(text).file.tables
    assert table.row_count == text.replace("\n\n", "\n").count("\n") - 1


@pytest.mark.parametrize("text", ["A,3,4,5\nB,2,2,1\nC,5,1,3\n", "a@example.com\n" * 3])
def test_a_first_row_of_values_is_no_header(text):
    assert len(read(text)[0]["Column 1"]) == 3


def test_footnotes_can_be_read_as_data():
    _, notes = read(SALES + "\nOslo,\n")
    assert read(SALES + "\nOslo,\n", notes["lines_below_table"]["instead"])[0]["city"][-1] == "Oslo"


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            "id,start,Colour?,Pets?,\n,,Response,Dog,Cat",
            ["id", "start", "Colour? Response", "Pets? Dog", "Pets? Cat"],
        ),
        (
            'id,start,Q1,Q2,Q3\nID,Start,Colour?,Dog?,Cat?\n"{""a"":1}","{""a"":2}",,,',
            ["id ID", "start Start", "Q1 Colour?", "Q2 Dog?", "Q3 Cat?"],
        ),
        ("EXTF,700,21,Batch,\nid,start,a,b,c", ["id", "start", "a", "b", "c"]),
    ],
)
def test_headers_of_exports(header, names):
    columns, _ = read(f"{header}\n" + "11,2024-01-15,Red,Dog,\n12,2024-01-16,Blue,,Cat\n" * 2)
    assert list(columns) == names and len(columns[names[0]]) == 4


@pytest.mark.parametrize(
    "text",
    [
        "Bonus list,\n,\nname,bonus\nA,\nB,\nC,\n",
        "Orders\nExported:,2024-03-15\n\nname,bonus\nA,low\nB,high\nC,low\n",
    ],
)
def test_titles_over_two_columns_with_no_figures(text):
    assert read(text)[0]["name"] == ["A", "B", "C"]


def test_a_page_footer_is_no_row():
    text = "name,n,due\nA,1,2024-01-01\nB,2,2024-01-02\n\nPrinted 2024-03-15,,Page 1 of 1\n"
    assert read(text)[0]["name"] == ["A", "B"]


def test_names_that_are_spaced_out_or_wrapped_are_closed_up():
    header = '年　度,組 合 数,"繊維\n製品",平成26年 平均,a b\n'
    names = ["年度", "組合数", "繊維製品", "平成26年 平均", "a b"]
    assert list(read(header + "x,5,7,2,1\ny,8,1,6,3\n")[0]) == names


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            "年,平成,平成,令和,\n,29年,30年,元年,\n区分,(2017),(2018),(2019),増減",
            ["年 区分", "平成 29年 (2017)", "平成 30年 (2018)", "令和 元年 (2019)", "増減"],
        ),
        (
            "area,Crashes,,Deaths,\n,,change,,change",
            ["area", "Crashes", "Crashes change", "Deaths", "Deaths change"],
        ),
        ("year,a,b,c,d\ncause,a,b,c,d", ["year cause", "a", "b", "c", "d"]),
        (
            "year,a,b,c,d\nyear,(1kg),(1kg),(100g),(5kg)",
            ["year", "a (1kg)", "b (1kg)", "c (100g)", "d (5kg)"],
        ),
        (",,15-1 Consumer,prices,\nyear,a,b,c,d", ["year", "a", "b", "c", "d"]),
    ],
)
def test_headers_of_yearbooks(header, names):
    columns, _ = read(f"{header}\nx,5,7,2,9\ny,8,1,6,3\nz,4,4,9,1\nw,3,9,2,2\n")
    assert list(columns) == names and columns[names[0]] == ["x", "y", "z", "w"]


def test_rows_above_a_gap_are_no_titles_for_being_a_little_narrower():
    months = "".join(f"m{n},5,7,2,{n},r\n" for n in range(5))
    assert read(f"when,a,b,c,d,\nyear,4,8,1,6,\n,,,,,\n{months}")[0]["when"][0] == "year"


@pytest.mark.parametrize(
    "footer",
    [
        "注１ 概数である。,,,\n２ 速報値を含む。,,,",
        "(注)概数,,,",
        "（注） 1,概数である。,,\n2,速報値を含む。,,",
    ],
)
def test_japanese_footnotes(footer):
    columns, _ = read(f"年,a,b,c\n昭和35,5,7,2\n40,8,1,6\n45,4,4,9\n50,3,1,1\n55,2,6,1\n{footer}\n")
    assert columns["a"] == [5, 8, 4, 3, 2]


def test_a_table_that_starts_again_with_other_names_needs_no_gap():
    rows = "x,5,7\ny,8,1\nz,4,4\n"
    tables = Read(f"when,a,b\n{rows}when,c,d\n{rows}").tables
    assert list(map(list, tables.values())) == [["when", "a", "b"], ["when", "c", "d"]]


def test_tables_side_by_side_are_read_apart():
    text = "city,units,,item,kg\nLeeds,3,,Nails,5\nPerth,4,,Tacks,6\nCork,9,,,\nTotal,16,,,\n"
    found = Read(text)
    assert found.tables == {"": SOLD, "table 2": {"item": ["Nails", "Tacks"], "kg": [5, 6]}}
    assert found.notes["one_of_several"] == {"count": 2, "first": 1, "last": 3}


def test_tables_of_one_height_are_told_apart_by_their_names():
    text = "city,units,,city,units\nLeeds,3,,Oslo,5\nPerth,4,,Riga,6\nCork,9,,Bern,1\n"
    assert [each["units"] for each in Read(text).tables.values()] == [[3, 4, 9], [5, 6, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "name,age,,city,pay\nA,30,,Leeds,5\nB,41,,Perth,6\nC,25,,Cork,7\n",
        "name,age,,city,pay\nA,30,,Leeds,5\nB,41,,Perth,6\nC,25,,,\n",
        "name,age,,city,pay\nA,30,,Leeds,5\nB,41,,,\nC,25,,Cork,7\nD,52,,,\nE,33,,,\n",
        "month,plan,,actual,gap\nJan,3,,4,1\nFeb,5,,7,2\nMar,6,,,\nApr,8,,,\n",
        "city,a,,city,b\nLeeds,3,,Leeds,5\nPerth,4,,Perth,6\nCork,9,,Cork,1\n",
        "home,goals,,home,goals\nLeeds,1,,Hull,2\nYork,3,,Bath,0\nHull,2,,York,2\n",
        "id,n,,van,kg\nA,3,,UPS,5\nB,4,,DHL,6\nC,2,,TNT,7\nD,5,,,\nE,3,,,\n",
        "id,n,,van,kg\nA,3,,UPS,5\nB,4,,UPS,6\nC,2,,,\nD,5,,,\nE,3,,,\n",
        "id,n,,van,kg\nA,3,,UPS,5\nB,4,,DHL,6\nC,2,,TNT,\nD,5,,UPS,\nE,3,,DHL,\n",
        "area,boss,,item,n\nNorth,Kim,,Pens,3\n,,,Ink,4\n,,,Pads,5\n,,,Clips,6\n",
    ],
)
def test_an_empty_column_alone_parts_nothing(text):
    assert len(Read(text).tables) == 1


@pytest.mark.parametrize(
    "top",
    [
        "Account,a,b,note\nAccount,(120),300,x",
        "Service,a,b,note\nService,120,300,(annual)",
        "item,a,a,note\nRent,(2000),(2000),x",
    ],
)
def test_brackets_in_the_first_row_of_data_make_it_no_header(top):
    columns, _ = read(f"{top}\nParts,400,51,y\nLabour,300,62,z\nOil,20,7,y\n")
    assert len(columns["a"]) == 4


@pytest.mark.parametrize("group", ["0-17 years", "2023-24 budget", "第1四半期"])
def test_a_group_whose_name_starts_with_a_number_is_no_title(group):
    columns, _ = read(f",{group},,Rest,\nname,M,F,M,F\nA,3,4,5,6\nB,3,1,5,6\nC,3,4,2,6\n")
    assert list(columns) == ["name", f"{group} M", f"{group} F", "Rest M", "Rest F"]


def test_a_last_row_with_figures_is_data_though_it_starts_like_a_note():
    assert read("品名,数,額\n包帯,2,200\n湿布,7,300\n(資料)印刷,3,900\n")[0]["数"] == [2, 7, 3]
