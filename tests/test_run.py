"""``./run``, in a folder of its own, with an installer that only speaks."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.crawling import ROOT


@pytest.mark.parametrize("status", [0, 3])
def test_setting_up_tells_its_steps_on_stderr_and_is_repeated_only_after_a_failure(tmp_path, status):
    def run():
        command, environment = [tmp_path / "run", "echo", "result"], os.environ | {"PYTHON": sys.executable}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    for name in ("run", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (programs := tmp_path / ".venv/bin").mkdir(parents=True)
    for name, script in {"pip": "", "uv": f'case "$*" in *--quiet*) ;; *) echo Resolved; esac; exit {status}'}.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)

    first, second = run(), run()

    assert (first.returncode, first.stdout) == (status, "" if status else "result\n")
    assert all(words in first.stderr for words in ("[1/3]", "[3/3]", "Resolved"))
    assert bool(second.stderr) == bool(status)
