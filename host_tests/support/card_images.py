"""Disk images for the SD card, made and read by dosfstools and mtools."""

import os
import shutil
import struct
import subprocess

import pytest

START = 2048  # sectors before the partition, as on a card from a shop
PATH = os.environ.get("PATH", "") + os.pathsep + "/usr/sbin:/sbin"


def run(tool, *arguments):
    found = shutil.which(tool, path=PATH)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs dosfstools and mtools")
    environment = os.environ | {"MTOOLS_SKIP_CHECK": "1", "LC_ALL": "C.UTF-8"}
    command = [found, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, env=environment).stdout


class Image:
    def __init__(self, path, bits=32, megabytes=40):
        self.path = path
        with path.open("wb") as file:
            file.truncate(megabytes << 20)
        run("mkfs.fat", "-F", bits, "-s", 1, "--offset", START, path)
        self.mark_partition(0x0C if bits == 32 else 0x06)

    def mark_partition(self, kind):
        with self.path.open("r+b") as file:
            sectors = file.seek(0, 2) // 512 - START
            file.seek(446)
            file.write(struct.pack("<4xB3xII48x2s", kind, START, sectors, b"\x55\xaa"))

    def mtool(self, tool, *arguments):
        return run(tool, "-i", f"{self.path}@@{START * 512}", *arguments)

    def put(self, name, data):
        source = self.path.with_suffix(".part")
        source.write_bytes(data)
        self.mtool("mcopy", "-o", source, f"::{name}")

    def get(self, name):
        return self.mtool("mtype", f"::{name}")

    def check(self):
        partition = self.path.with_suffix(".part")
        partition.write_bytes(self.path.read_bytes()[START * 512 :])
        run("fsck.fat", "-n", partition)
