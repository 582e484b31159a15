"""The product as people get it: installed outside the checkout."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from zipfile import ZipFile

import pytest

from tests.support.columns import Column, title
from tests.support.scrapyd import copy_of_the_project
from tests.support.servers import missing
from tests.support.site import STORIES


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_copy_does_all_three_jobs_and_packs_its_egg_from_any_folder(tmp_path, site, source):
    uv = shutil.which("uv") or missing("uv", "pip install uv")
    copy, target = copy_of_the_project(tmp_path / "source"), tmp_path / "installed"
    if source == "wheel":
        run(uv, "build", "--wheel", "--no-build-isolation", "--python", sys.executable, cwd=copy)
        requirement = next(copy.glob("dist/*.whl"))
    else:
        for step in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy"]):
            run("git", *step, cwd=copy)
        requirement = f"git+{copy.as_uri()}"
    options = ["--no-deps", "--no-build-isolation", "--no-cache", "--python", sys.executable, "--target", target]
    run(uv, "pip", "install", *options, requirement)
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(target)}}

    assert str(target) in run(sys.executable, "-c", "import webclassify; print(webclassify.__file__)", **outside)
    run(target / "bin" / "webclassify", "demo", "--port", "0", **outside)

    with closing(sqlite3.connect(tmp_path / "demo.db")) as connection:
        rows = connection.execute("SELECT title, label, duplicate_of FROM pages").fetchall()
    assert {name.removeprefix("转载："): label for name, label, _ in rows} == {s.title: s.channel for s in STORIES}
    assert sum(original is not None for *_, original in rows) == 1

    program, column = target / "bin" / "webclassify", Column(site).add(*range(1, 8))
    for spider in ("collect", "site"):
        run(
            program,
            "crawl",
            spider,
            f"-aseeds={column.url}",
            "-sDOWNLOAD_DELAY=0",
            "-sAUTOTHROTTLE_ENABLED=0",
            **outside,
        )
    with closing(sqlite3.connect(tmp_path / "webclassify.db")) as connection:
        assert set(connection.execute("SELECT title FROM changes")) == {(title(n),) for n in range(1, 8)}
        assert title(1) in str(connection.execute("SELECT * FROM records").fetchall())

    run(program, "egg", **outside)
    source_files = {path.relative_to(copy).as_posix() for path in (copy / "webclassify").rglob("*") if path.is_file()}
    with ZipFile(tmp_path / "webclassify.egg") as egg:
        packed = {name for name in egg.namelist() if not name.startswith("EGG-INFO/")}
    assert packed == {name for name in source_files if "__pycache__" not in name}
