"""The same three takes, in each form in which they may come."""

import pytest
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.columns import Choice
from memlnaut_tools.formats.takes import read_takes

TAKES = [
    ("up", [[0, 0.5], [0.25, 1], [0, 2]]),
    ("up", [[1, 1], [0.5, 3]]),
    ("down", [[0, 2], [0.5, 1], [0, -1.5]]),
]
ROWS = [
    (n, label, t, x, y)
    for n, (label, take) in enumerate(TAKES, 1)
    for t, (x, y) in enumerate(take)
]
GRT = (
    "GRT_LABELLED_TIME_SERIES_CLASSIFICATION_DATA_FILE_V1.0\nDatasetName: NOT_SET\nInfoText: \n"
    "NumDimensions: 2\nTotalNumTrainingExamples: 3\nNumberOfClasses: 2\nClassIDsAndCounters: \n"
    "1\t2\n2\t1\nUseExternalRanges: 0\nLabelledTimeSeriesTrainingData:\n"
) + "".join(
    f"************TIME_SERIES************\nClassID: {label}\nTimeSeriesLength: {len(take)}\n"
    "TimeSeriesData: \n" + "".join(f"{x}\t{y}\n" for x, y in take)
    for label, take in TAKES
)
TS = "# A note\n@problemName t\n@timeStamps false\n@classLabel true up down\n@data\n"
TS += "0,0.25,0:0.5,1,2:up\n1,0.5,?:1,3,NaN:up\n0,0.5,0:2,1,-1.5:down\n"
STAMPED = "@timeStamps true\n@classLabel true up down\n@data\n" + "".join(
    ":".join(
        ",".join(f"(2020-01-01 00:00:0{t},{v})" for t, v in enumerate(c))
        for c in zip(*take, strict=True)
    )
    + f":{label}\n"
    for label, take in TAKES
)


def table(header, line, rows=ROWS):
    return "\n".join([header] * bool(header) + [line(*row) for row in rows])


FORMS = {
    "plain": (table("take,kind,x,y", lambda n, k, t, x, y: f"{n},{k},{x},{y}"), "kind", "take"),
    "found": (table("take,label,time,x,y", lambda *row: ",".join(map(str, row))), None, None),
    "semicolons": (
        table("Kind;x;y;Nr", lambda n, k, t, x, y: f"{k};{x};{y};t{n}".replace(".", ",")),
        "kind",
        "nr",
    ),
    "no header": (table("", lambda n, k, t, x, y: f"{n},{k},{x},{y}"), "2", "1"),
    "numbered by class": (
        table("n,k,x,y", lambda n, k, t, x, y: f"{1 + (n == 2)},{k},{x},{y}"),
        "k",
        "n",
    ),
    "named once": (
        table("n,k,x,y", lambda n, k, t, x, y: f"{f'{n},{k}' if t == 0 else ','},{x},{y}"),
        "k",
        "n",
    ),
    "by frame": (
        table(
            "n,k,x,y", lambda n, k, t, x, y: f"{n},{k},{x},{y}", sorted(ROWS, key=lambda r: r[2])
        ),
        "k",
        "n",
    ),
    "ml-lib": (GRT, None, None),
    "ts": (TS, None, None),
    "ts with times": (STAMPED, None, None),
}


def read(tmp_path, text, label=None, take=None):
    (tmp_path / "takes").write_text(text, newline="\r\n")
    return read_takes([tmp_path / "takes"], Choice(label=label), take)


def contents(takes):
    return list(zip(takes.labels, (frames.tolist() for frames in takes.frames), strict=True))


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_takes(tmp_path, form):
    assert contents(read(tmp_path, *FORMS[form])) == TAKES


@pytest.mark.parametrize("name", ["{label}/{n}.csv", "{label}-{n}.csv"])
def test_a_file_for_each_take(tmp_path, name):
    paths = []
    for n, (label, take) in enumerate(TAKES * 2):
        paths.append(tmp_path / name.format(label=label, n=n))
        paths[-1].parent.mkdir(exist_ok=True)
        paths[-1].write_text(
            "timestamp,x,y\n" + "".join(f"{t},{x},{y}\n" for t, (x, y) in enumerate(take))
        )
    assert contents(read_takes(paths, Choice(), None)) == TAKES * 2


def test_an_unnamed_clock_is_left_out_and_a_channel_that_climbs_in_one_take_is_not(tmp_path):
    rows = [
        f"{k},{k},{10 * t},{t * way},{t % 2}"
        for k, way in (("a", 1), ("b", -1))
        for t in range(40)
    ]
    takes = read(tmp_path, "\n".join(rows), "2", "1")
    assert takes.frames[1][3].tolist() == [-3, 1] and "climbs steadily" in takes.notes[0]


@pytest.mark.parametrize(
    "text, label, take, cause",
    [
        ("n,k,x\n1,a,0\n1,a,1\n2,b,1\n3,b,1\n3,b,2\n", "k", "n", "line 4: the take has one frame"),
        ("n,k,x\n1,a,0\n1,a,1\n2,b,\n2,b,\n", "k", "n", "line 4.*empty"),
        ("n,k,x\n1,a,0\n1,a,1\n2,,1\n2,,2\n", "k", "n", "line 4.*empty"),
        ("k,x\na,0\na,1\nb,1\nb,0\n", "k", None, "--take"),
        ("n,k,x\n1,a,0\n1,a,1\n", None, "n", "--label"),
        ("n,k,x\n1,a,0\n1,a,1\n", "k", "nr", "no column 'nr'"),
        (
            GRT.replace("0.5\t3\n", ""),
            None,
            None,
            "line 19: take 2 has 1 frame, and its TimeSeriesLength is 2",
        ),
        (GRT.replace("1\t1\n0.5\t3\n", ""), None, None, "take 2 is empty"),
        (GRT[: GRT.rindex("*" * 12 + "TIME")], None, None, "2 takes, and its header gives 3"),
        (TS + ":up\n", None, None, "line 9: the take is empty"),
        (TS + "1,2:3:up\n", None, None, "differ in length"),
        (TS + "1,2:up\n", None, None, "1 channel, where the first take has 2"),
        (TS + "1,2:3,4\n", None, None, "cut short"),
        (TS + "1,?,2:3,4,5:up\n", None, None, "line 9, channel 1: '.' is not a number"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(tmp_path, text, label, take, cause):
    with pytest.raises(CommandError, match=cause):
        read(tmp_path, text, label, take)


def test_an_accent_that_is_stored_two_ways_does_not_split_a_take(tmp_path):
    rows = [f"1,{name},{n}" for n, name in enumerate(2 * ["caf\u00e9"] + 2 * ["cafe\u0301"])]
    takes = read(tmp_path, "\n".join(["n,k,x", *rows, "2,b,5", "2,b,3"]), "k", "n")
    assert [len(frames) for frames in takes.frames] == [4, 2]
