"""What the studio turns away. One studio serves them all, and none may change its board."""

import socket
import stat
from pathlib import Path

import pytest
from aiohttp import WSServerHandshakeError
from command_line import refuse
from memlnaut_tools.bench.browser import Studio
from memlnaut_tools.formats.files import SIZE_LIMIT
from memlnaut_tools.studio.guard import Guard
from studio_client import Client

SONG = Path(__file__).parents[1] / "tools" / "cases" / "released.nisps"
FOREIGN = "http://elsewhere.invalid"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("refusals")


@pytest.fixture(scope="module")
def studio(folder):
    with Studio(folder, "virtual:pico2") as running:
        with Client(running.address) as client:
            client.open().like_at(0.2, 0.7)
            client.do("save", "mine")
        yield running
        assert "Traceback" not in running.stop()


@pytest.fixture
def client(studio, folder):
    with Client(studio.address) as opened:
        opened.open()
        before = files_in(folder), opened.topics["likes"], opened.topics["songs"]
        yield opened
        assert "slot 'mine'\nlikes     1 of" in opened.do("status")
        assert (files_in(folder), opened.topics["likes"], opened.topics["songs"]) == before


def test_it_listens_on_loopback_alone_and_keeps_its_token_from_other_users(studio, folder):
    assert studio.address.startswith("http://127.0.0.1:")
    if Path("/proc/net/tcp").exists():
        ends = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        own = [e[1] for e in ends if e[3] == "0A" and e[1].endswith(f":{studio.http_port:04X}")]
        assert own == [f"0100007F:{studio.http_port:04X}"]
        assert stat.S_IMODE((folder / "memlnaut" / "studio-token").stat().st_mode) == 0o600


def test_a_foreign_origin_or_host_is_refused_even_with_the_token(client, studio):
    own = f"127.0.0.1:{studio.http_port}"
    assert client.http(studio.address, headers={"Origin": f"http://{own}"})[0] == 200
    strangers = [{"Origin": o} for o in (FOREIGN, "null", "http://127.0.0.1", f"https://{own}")]
    rebound = f"elsewhere.invalid:{studio.http_port}"
    for headers in [
        *strangers,
        {"Host": rebound},
        {"Host": rebound, "Origin": f"http://{rebound}"},
    ]:
        assert client.http(studio.address, headers=headers)[0] == 403
        assert client.upload(("a.csv", b"1,2"), headers=headers)[0] == 403
        for name in ("socket", "sound"):
            with pytest.raises(WSServerHandshakeError, match="403"):
                client.open(studio.address + name, headers=headers)


def test_an_address_without_the_token_is_refused(client, studio):
    root, token = studio.address[:-1].rsplit("/", 1)
    for start in ("/", "//", f"/{token[:-1]}/", f"/{token}x/", "/é/", f"/x/?{token}/"):
        for name in ("", "main.js", "screen.png", "upload"):
            status, text = client.http(root + start + name)
            assert status == 403 and "lacks the token" in text and token not in text
        with pytest.raises(WSServerHandshakeError, match="403"):
            client.open(root + start + "socket")
    assert client.http(studio.address + "..%2Fguard.py")[0] == 404


def test_the_address_that_a_browser_is_started_with_lacks_the_token():
    assert "secret" not in Guard(1, "secret").address_for_one_use()


@pytest.mark.parametrize(
    "name, data, reason",
    [
        ("cut.nisps", SONG.read_bytes()[:-9], "cut.nisps"),
        ("noise.bin", bytes(range(256)), "noise.bin"),
        ("empty.nisps", b"", "empty.nisps"),
        ("likes.csv", b"x1,x2\n1,oops\n", "likes.csv"),
        ("chart.csv", b"name,cc\nCutoff,740\n", "chart.csv, line 2"),
        ("../../up.csv", b"name,cc\nCutoff,740\n", "up.csv, line 2"),
        ("engine.PY", b"open('ran', 'w')", "the studio runs none"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_upload_is_refused_by_its_own_name(client, name, data, reason):
    status, key = client.upload((name, data))
    error = client.ask("upload", key, "new", None)["error"]
    assert status == 200 and reason in error and "memlnaut-studio" not in error


def test_an_upload_past_the_commands_limit_is_refused(client):
    status, text = client.upload(("big.csv", bytes(SIZE_LIMIT + 1)))
    assert status == 400 and "big.csv is over the limit of 16 MB" in text
    assert client.http(client.address + "upload", "POST", data=b"x")[0] == 400
    broken = {"Content-Type": "multipart/form-data; boundary=b"}
    assert client.http(client.address + "upload", "POST", data=b"x", headers=broken)[0] == 400


@pytest.mark.parametrize(
    "data, roles, settings, reason",
    [
        (b"x,y\n0,1\n1,oops\n2,3\n", ["input", "output"], {}, "t.csv, line 3, column 2 ('y')"),
        (b"x,y\n0,1\n1,2\n", ["ignore", "output"], {}, "at least one input"),
        (b"x,y\n0,1\n1,2\n", ["input", "ignore"], {}, "Choose the outputs"),
        (b"x,y\n0,1\n1,2\n", ["input"], {}, "drop the file again"),
        (b"x,y\n0,1\n1,2\n", ["input", "output"], {"rate": 0}, "rate"),
        (SONG.read_bytes(), [], {}, "t.csv is a model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_examples_are_refused_before_play_stops(client, data, roles, settings, reason):
    _, key = client.upload(("t.csv", data))
    assert reason in client.ask("train_on", key, None, roles, settings)["error"]


def test_nothing_is_replaced_or_deleted_without_an_answer_to_that_very_question(client):
    _, key = client.upload(("mine.nisps", SONG.read_bytes()))
    for request in (
        ("save", "mine"),
        ("delete", "mine"),
        ("forget",),
        ("restart",),
        ("chart", "gm"),
        ("upload", key, None, None),
    ):
        assert client.ask(*request, agreed=["Delete 'other' for good?"])["question"]


def test_a_malformed_request_is_refused_and_the_next_is_heard(client):
    for request in (
        ("exec", "1"),
        ("_confirm", "x"),
        ("panel.screenshot", "x.png"),
        ("panel.press", "like'); forget(); ('"),
        ("point", [2, 0], False, False),
        ("turn", "capacity", 1),
        ("like", [0.5]),
        ("load", 5),
        ("load", "absent"),
        ("save", " "),
        ("rename", "mine", "x" * 33),
        ("order", ["absent"]),
        ("engine", "absent"),
        ("upload", "/etc/hostname", None, None),
    ):
        assert "fault" not in client.ask(*request)["error"], request
    for text in ("{", "[]", '{"do": "turn", "arguments": ["noise", NaN]}', "[" * 9999):
        client.send(text)
    client.do("remove_like", [0, 0], 0)
    client.do("point", [0.5], False, False)
    client.until(lambda: len(client.warnings) == 6)
    assert "likes have changed" in client.warnings[4] and "2 values" in client.warnings[5]


def test_the_command_says_why_it_cannot_start(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        number = taken.getsockname()[1]
        assert "in use" in refuse("studio", "--port", "virtual", "--http-port", number)
    assert "There is no port" in refuse("studio", "--port", tmp_path / "tty", "--http-port", 0)
