import errno
from pathlib import Path

import pytest
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.files import SIZE_LIMIT, check_target, read_file, write_file


def test_a_file_over_the_limit_is_refused_unread(tmp_path, monkeypatch):
    path = tmp_path / "big.csv"
    with path.open("wb") as file:
        file.truncate(SIZE_LIMIT)
        assert len(read_file(path)) == SIZE_LIMIT
        file.truncate(SIZE_LIMIT + 1)
    monkeypatch.setattr(Path, "open", lambda *_: pytest.fail("the file was opened"))
    with pytest.raises(CommandError, match="big.csv is over the limit of 16 MB"):
        read_file(path)


@pytest.mark.parametrize("name, cause", [("absent", "No such file"), (".", "directory")])
def test_what_cannot_be_read_is_named(tmp_path, name, cause):
    with pytest.raises(CommandError, match=cause):
        read_file(tmp_path / name)


def test_only_force_replaces_a_file(tmp_path):
    path = tmp_path / "model"
    write_file(path, b"first", force=False)
    with pytest.raises(CommandError, match="--force"):
        write_file(path, b"second", force=False)
    assert path.read_bytes() == b"first"
    write_file(path, b"third", force=True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"third"]


@pytest.mark.parametrize("name, cause", [("absent/model", "no folder"), (".", "is a folder")])
def test_what_cannot_be_written_is_named(tmp_path, name, cause):
    with pytest.raises(CommandError, match=cause):
        write_file(tmp_path / name, b"", force=True)


def test_a_link_that_leads_nowhere_is_refused_before_the_work(tmp_path):
    (tmp_path / "model").symlink_to(tmp_path / "unplugged" / "model")
    with pytest.raises(CommandError, match="cannot write"):
        check_target(tmp_path / "model", force=True)


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    path = tmp_path / "model"
    path.touch(0o600)
    write_file(path, b"new", force=True)
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fill_up(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "model").write_bytes(b"old")
    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(CommandError, match="No space left"):
        write_file(tmp_path / "model", b"new", force=True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
