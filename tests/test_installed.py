"""The product as people get it: installed outside the checkout."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.scrapyd import copy_of_the_project
from tests.support.servers import missing
from tests.support.site import STORIES


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_copy_does_the_whole_job_from_any_folder(tmp_path, source):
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
    assert {title.removeprefix("转载："): label for title, label, _ in rows} == {s.title: s.channel for s in STORIES}
    assert sum(original is not None for *_, original in rows) == 1
