import openpyxl
import pytest
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.chart import read_chart

CLEAN = "name,cc,channel,steps,curve\nCutoff,74,2,,exp\nWave,70,2,4,\n"
WANTED = [
    ("Cutoff", True, {"cc": 74, "channel": 2, "curve": "exp"}),
    ("Wave", True, {"cc": 70, "channel": 2, "steps": 4}),
]
DATABASE = (
    "manufacturer,device,section,parameter_name,parameter_description,cc_msb,cc_lsb,cc_min_value,"
    "cc_max_value,cc_default_value,nrpn_msb,nrpn_lsb,nrpn_min_value,nrpn_max_value,"
    "nrpn_default_value,orientation,notes,usage\n"
)


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "chart.csv").write_text(text, encoding, newline="")
    chart = read_chart(tmp_path / "chart.csv")
    return chart and [(p.name, p.plays, p.route) for p in chart.parameters]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "My synth\n\n" + CLEAN + ",,,,\n# a remark\n",
        'Parameter, CC#, Ch, Steps, Curve, Remarks\n"Cutoff", CC 74, 2, , Exp, ok\nWave,70.0,2,4',
    ],
    ids=range(5),
)
def test_a_chart_as_people_save_it(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == WANTED


def test_a_chart_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes only"])
    sheet = book.create_sheet("chart")
    for row in (
        CLEAN.split("\n")[0].split(","),
        ["Cutoff", 74, 2, None, "exp"],
        ["Wave", 70, 2, 4],
    ):
        sheet.append(row)
    book.save(tmp_path / "chart.xlsx")
    parameters = read_chart(tmp_path / "chart.xlsx").parameters
    assert [(p.name, p.plays, p.route) for p in parameters] == WANTED


def test_likes_are_no_chart(tmp_path):
    assert read(tmp_path, "name,x,y,cc74\nbright,0,0,1\n") is None


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("Res,seventy", "cc must be a whole number"),
        ("Res,120", "from 0 to 119"),
        ("Res,71,17", "channel must"),
        ("Res,71,1,1", "steps must"),
        ("Res,71,1,,wavy", "curve must"),
        ("Res,,1", "no cc, nrpn or bend"),
        (",71", "no name"),
        ("CUTOFF,71", "already"),
        ("Res,74,2", "fight over"),
        ("Res, onance,71,1,2,exp", "comma in a name"),
        ("x" * 41 + ",71", "at most 40"),
    ],
)
def test_a_slip_is_named_by_its_line(tmp_path, row, reason):
    with pytest.raises(CommandError, match=f"line 4: .*{reason}"):
        read(tmp_path, CLEAN + row)


def test_the_columns_of_the_midi_database(tmp_path):
    rows = [
        "Osc 1,Shape,,5,,0,127,,,,,,,0-based,,0-42: Sine; 43-85: Saw; 86-127: Square",
        "Osc 2,Shape,,9,,0,127,,,,,,,0-based,,0: Sine; 1: Saw; 2~127: Morph",
        "Osc 2,Sync,,81,,0,1,,,,,,,0-based,,",
        'Filter,"Cutoff, fine",,16,48,0,255,,1,3,0,16383,,0-based,,',
        "Filter,Drive,,,,,,,2,44,0,400,,0-based,,",
        "Amp,Volume,,7,,0,127,,,,,,,0-based,,",
        "Amp,Level,,5,,-64,63,,,,,,,centered,,",
        "Global,All notes off,,123,,0,0,,,,,,,0-based,,",
    ]
    assert read(tmp_path, DATABASE + "".join(f"Acme,Box,{row}\n" for row in rows)) == [
        ("Osc 1 Shape", True, {"cc": 5, "low": 0, "high": 127, "steps": 3}),
        ("Osc 2 Shape", True, {"cc": 9, "low": 0, "high": 127}),
        ("Sync", True, {"cc": 81, "low": 0, "high": 1, "steps": 2}),
        ("Cutoff, fine", True, {"cc": 16, "lsb": 48, "low": 0, "high": 255 << 6}),
        ("Drive", True, {"nrpn": 300, "bits": 14, "low": 0, "high": 400}),
        ("Volume", False, {"cc": 7, "low": 0, "high": 127}),
        ("Level", False, {"cc": 5}),
    ]
    assert "'All notes off'" in read_chart(tmp_path / "chart.csv").notes[0]


HEADERS = (
    "name;nrpn;high\nDetune;300;",
    "parameter_name;nrpn_msb;nrpn_lsb;nrpn_min_value;nrpn_max_value\nDetune;2;44;0;",
)


@pytest.mark.parametrize("start", HEADERS, ids=["ours", "the database's"])
def test_thousands_are_read_as_such_or_refused_where_they_may_be_decimals(tmp_path, start):
    def high(cell):
        (tmp_path / "chart.csv").write_text(start + cell, encoding="utf-8")
        return read_chart(tmp_path / "chart.csv").parameters[0].route["high"]

    cells = ("16,383", "16.383", "1 000", "1\u202f000", "1e+03", "200.000", "999,00")
    assert list(map(high, cells)) == [16383, 16383, 1000, 1000, 1000, 200, 999]
    for cell in ("1,000", "1.000"):
        with pytest.raises(CommandError, match="could be 1 or 1000"):
            high(cell)
