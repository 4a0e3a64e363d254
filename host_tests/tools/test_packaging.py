"""The three ways to install: mip for the library, and a wheel or git for the command."""

import json
import os
import shutil
import subprocess
import sys
import venv

import mip_manifest
import pytest
from beds import DEVICE
from memlnaut_tools.bench.browser import Studio
from memlnaut_tools.studio.server import PAGE
from mip_manifest import ROOT
from pty_board import PtyBoard
from studio_client import Client

SOURCES = (
    "pyproject.toml",
    "README.md",
    "LICENSE",
    "boards",
    "examples",
    "firmware",
    "lib",
    "tools",
)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_under(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in files
        if "__pycache__" not in path.parts
    }


def test_package_json_lists_the_library():
    listed = json.loads((ROOT / "package.json").read_text())
    assert listed == json.loads(mip_manifest.text()), (
        "run: python host_tests/support/mip_manifest.py"
    )


@pytest.mark.long
def test_mip_installs_the_library_alone_and_it_trains(micropython, tmp_path):
    with PtyBoard(micropython, tmp_path / "flash", heap="8M") as board:
        mpremote = sys.executable, "-m", "mpremote", "connect", board.port
        options = {"cwd": ROOT, "env": {**os.environ, "XDG_CONFIG_HOME": str(tmp_path)}}
        run(*mpremote, "mip", "install", "./package.json", **options)
        loss, outputs = run(*mpremote, "run", DEVICE / "xor.py", **options).split()
    assert float(loss) < 0.01 and outputs == "4"
    assert files_under(board.root) == {f"lib/{n}": d for n, d in files_under(ROOT / "lib").items()}


def wheel_of(source):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source)
    return str(next(source.glob("dist/*.whl")))


def git_url_of(source):
    if not shutil.which("git"):
        pytest.skip("git is absent")
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for arguments in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*git, *arguments, cwd=source, env={"PATH": os.environ["PATH"]})
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel_of, git_url_of])
@pytest.mark.long
def test_a_clean_install_deploys_and_trains_outside_the_checkout(package, tmp_path):
    """Like `make`, this gets the dependencies from the package index."""
    source, environment = tmp_path / "source", tmp_path / "environment"
    source.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    venv.create(environment, symlinks=True)
    pip = sys.executable, "-m", "pip", "--python", environment / "bin/python"
    run(*pip, "install", "--no-compile", "--no-cache-dir", package(source))

    (device,) = environment.glob("lib/*/site-packages/memlnaut_tools/device")
    for name in ("boards", "examples", "firmware", "lib"):
        assert files_under(device / name) == files_under(source / name)
    shutil.rmtree(source)

    def memlnaut(*arguments):
        variables = {"HOME": str(tmp_path), "MEMLNAUT_VIRTUAL_FLASH": str(tmp_path / "flash")}
        return run(environment / "bin/memlnaut", *arguments, cwd=tmp_path, env=variables)

    assert "bridge" in memlnaut("--help")  # This imports every command, so every dependency.
    assert "is playing" in memlnaut("deploy", "--board", "memlnaut", "--port", "virtual")
    (tmp_path / "line.csv").write_text("x,hz\n0,100\n1,200\n2,300\n3,400\n4,500\n")
    memlnaut("train", "line.csv", "--inputs", "1", "--out", "line.nisps", "--port", "virtual")
    assert float(memlnaut("predict", "line.nisps", "2")) == pytest.approx(300, abs=20)

    with Studio(tmp_path, command=[environment / "bin/memlnaut"]) as studio:
        with Client(studio.address) as client:
            for path in PAGE.iterdir():
                assert client.http(studio.address + path.name) == (200, path.read_text("utf-8"))
            client.open().like_at(0.2, 0.8, 0.5)
