"""A real scrapyd that has the project's dependencies, and gets the project only as a deployed egg."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import contextmanager
from pathlib import Path

from tests.support.crawling import ROOT
from tests.support.servers import free_port, listening


@contextmanager
def deployed(folder, installed_too=False, egg=None):
    """Yields the node's URL. Its own log is ``folder / "scrapyd.log"``. Without ``egg``, scrapyd-deploy builds one."""
    python, port = _python_without_the_project(folder / "env"), free_port()
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    outside = {"cwd": folder, "env": environment}
    assert subprocess.run([python, "-c", "import webclassify"], capture_output=True, check=False, **outside).returncode
    if installed_too:  # another version
        package = copy_of_the_project(next(folder.glob("env/lib/python*/site-packages"))) / "webclassify/__init__.py"
        package.write_text(package.read_text("utf-8").replace('__version__ = "', '__version__ = "9.'), "utf-8")
    (folder / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\n")
    with listening([python, "-m", "scrapyd", "--logfile=scrapyd.log", "--pidfile="], port, **outside):
        source = copy_of_the_project(folder / "source")
        config = source / "scrapy.cfg"
        config.write_text(config.read_text().replace("localhost:6800", f"127.0.0.1:{port}"))
        deploy = [sys.executable, "-m", "scrapyd_client.deploy", *(["--egg", egg] if egg else [])]
        subprocess.run(deploy, cwd=source, env=environment, check=True)
        yield f"http://127.0.0.1:{port}"


def copy_of_the_project(folder):
    shutil.copytree(ROOT / "webclassify", folder / "webclassify", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def _python_without_the_project(folder):
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/python*/site-packages"))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "webclassify" not in entry.name:
            (packages / entry.name).symlink_to(entry)
    return folder / "bin" / "python"
