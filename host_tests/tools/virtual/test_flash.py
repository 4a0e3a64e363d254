import pytest
from memlnaut_tools.virtual.chip import Chip
from memlnaut_tools.virtual.flash import Flash


@pytest.fixture
def chip():
    return Chip("RPI_PICO")


@pytest.fixture
def flash(tmp_path, chip):
    return Flash(tmp_path / "flash", chip)


def write(flash, path, data):
    with flash.open(path, "wb") as file:
        file.write(data)


def test_data_commits_on_close(flash):
    write(flash, "a", b"old")
    file = flash.open("a", "wb")
    file.write(b"new")
    assert flash.open("a", "rb").read() == b"old"
    file.close()
    assert flash.open("/a").read() == "new"


@pytest.mark.parametrize("mode", ["w", "wb"])
def test_a_file_that_is_never_closed_is_lost(flash, mode):
    write(flash, "a", b"old")
    flash.open("a", mode).write("new")
    assert flash.open("a").read() == "old"


def test_text_and_appending(flash):
    for mode in "wa":
        with flash.open("a", mode) as file:
            file.write("é\n")
    assert (flash.folder / "a").read_bytes() == "é\né\n".encode()


def test_no_path_leads_out_of_the_folder(flash, tmp_path):
    (tmp_path / "outside").write_text("kept")
    (flash.folder / "link").symlink_to(tmp_path)
    write(flash, "../../outside", b"inside")
    with pytest.raises(OSError, match="ENOENT"):
        write(flash, "link/outside", b"inside")
    with pytest.raises(OSError, match="ENOENT"):
        flash.remove(str(tmp_path / "outside"))
    with pytest.raises(OSError, match="EINVAL"):
        flash.rmdir("/")
    assert (tmp_path / "outside").read_text() == "kept"
    assert flash.open("/outside").read() == "inside"


@pytest.mark.parametrize(
    ("call", "number"),
    [
        ("stat('none')", 2),
        ("open('none/a', 'w')", 2),
        ("mkdir('folder')", 17),
        ("open('folder/a', 'x')", 17),
        ("open('folder')", 21),
        ("open('x' * 256, 'w')", 36),
        ("remove('folder')", 39),
        ("open('folder/a', 'rb').write(b'x')", 9),
    ],
)
def test_errors_are_the_boards_own(flash, call, number):
    flash.mkdir("folder")
    write(flash, "folder/a", b"")
    with pytest.raises(OSError) as caught:
        eval(f"flash.{call}")
    assert type(caught.value) is OSError and caught.value.args == (number,)
    assert str(flash.folder) not in str(caught.value)


def test_a_full_disk_keeps_the_old_file(flash):
    write(flash, "a", bytes(200 * 4096))
    assert flash.statvfs("/")[2:4] == (352, 150)
    with pytest.raises(OSError, match="ENOSPC"):
        write(flash, "a", bytes(151 * 4096))
    assert flash.stat("a")[6] == 200 * 4096


def test_writing_stalls_the_chip(flash, chip):
    write(flash, "a", bytes(3 * 4096))
    assert flash.erases == 3
    assert 135_000 < chip.clock.now_us() < 170_000


def test_folders(flash):
    flash.mkdir("slots")
    flash.chdir("slots")
    write(flash, "a", b"12")
    write(flash, "b", b"1")
    flash.rename("a", "b")
    assert flash.getcwd() == "/slots"
    assert list(flash.ilistdir()) == [("b", 0x8000, 0, 2)]
    assert flash.listdir("..") == ["slots"]
