"""Real git, pip and uv, on a tiny project that has our name and needs no download to build."""

import importlib.util
import os
import shutil
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from elephas_dagster.store.lock import write_lock

BACKEND = """
import pathlib, tomllib, zipfile

def build_wheel(folder, *_, **__):
    version = tomllib.loads(pathlib.Path("pyproject.toml").read_text())["project"]["version"]
    name, about = f"elephas_dagster-{version}-py3-none-any.whl", f"elephas_dagster-{version}.dist-info"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        wheel.write("news.txt")
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\\nName: elephas-dagster\\nVersion: {version}\\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(f"{about}/RECORD", "".join(f"{it},,\\n" for it in [*wheel.namelist(), f"{about}/RECORD"]))
    return name

build_editable = build_wheel
"""
# Each build uses up one of the files in a folder, and fails if there was one.
FLAKY = """
for trouble in pathlib.Path({!r}).glob("trouble*"):
    trouble.unlink()
    raise SystemExit("a passing trouble")
"""


class Site:
    """A fresh environment that borrows this one's packages, and a repository to install into it from."""

    def __init__(self, folder, memory, *, pip):
        self.folder, self.memory, self.origin = folder, memory, folder / "origin"
        venv.create(folder / "venv", symlinks=True)
        self.python = folder / "venv/bin/python"
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "venv"}))
        hide = "" if pip else "; sys.modules['pip'] = None"
        (self.packages / "borrow.pth").write_text(
            f"import site, sys; site.addsitedir({site.getsitepackages()[0]!r}){hide}"
        )
        self.environment = os.environ | {
            "PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}",
            **dict.fromkeys(("PIP_NO_INDEX", "PIP_NO_CACHE_DIR", "UV_NO_INDEX", "GIT_CONFIG_NOSYSTEM"), "1"),
            "UV_CACHE_DIR": str(folder / "cache"),
            "GIT_CONFIG_GLOBAL": os.devnull,
        }
        self.run("git", "init", self.origin)
        (self.origin / "backend.py").write_text(BACKEND + FLAKY.format(str(folder)))
        self.release("1.0")

    def run(self, *command, **options):
        subprocess.run(command, env=self.environment, check=True, capture_output=True, **options)

    def release(self, version, news=None):
        (self.origin / "news.txt").write_text(news or version)
        (self.origin / "pyproject.toml").write_text(
            f'[project]\nname = "elephas-dagster"\nversion = "{version}"\n'
            '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        )
        self.run("git", "add", "*.toml", "*.txt", "*.py", cwd=self.origin)
        self.run("git", "-c", "user.name=T", "-c", "user.email=t@t.example", "commit", "-m", version, cwd=self.origin)

    def install(self, *target):
        self.run("uv", "pip", "install", "--python", self.python, *target)

    def update(self):
        command = [self.python, "-P", "-m", "elephas_dagster", "update", "--root", self.memory.root.path]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False)
        assert bool(done.returncode) == bool(done.stderr)
        return done.stdout + done.stderr, (self.packages / "news.txt").read_text()


@pytest.fixture
def new_site(tmp_path, memory):
    def make(*, pip):
        if not shutil.which("uv", path=sysconfig.get_path("scripts")) or (pip and not importlib.util.find_spec("pip")):
            pytest.skip("this environment lacks pip or uv")
        return Site(tmp_path, memory, pip=pip)

    return make


def test_pip_upgrades_from_a_git_url_but_not_during_a_pass(new_site, memory):
    it = new_site(pip=True)
    it.install(f"git+{it.origin.as_uri()}")
    assert it.update() == ("", "1.0")
    it.release("1.1")
    memory.root.create()
    with write_lock(memory.root, "a pass"):
        said, news = it.update()
    assert "locked by a pass" in said and news == "1.0"
    assert it.update() == ("I updated Elephas from version 1.0 to 1.1\n", "1.1")
    assert it.update() == ("", "1.1")


def test_uv_upgrades_a_checkout_with_one_retry_and_never_harms_it(new_site, tmp_path):
    it, clone = new_site(pip=False), tmp_path / "a clone"
    it.run("git", "clone", it.origin, clone)
    it.install("--editable", clone)
    it.release("1.1")
    (clone / "news.txt").write_text("my work")
    assert "not committed" in it.update()[0] and (clone / "news.txt").read_text() == "my work"
    (clone / "news.txt").write_text("1.0")
    for number in range(3):
        (tmp_path / f"trouble{number}").touch()
    assert "a passing trouble" in it.update()[0] and (clone / "news.txt").read_text() == "1.0"
    assert len(list(tmp_path.glob("trouble*"))) == 1
    assert it.update() == ("I updated Elephas from version 1.0 to 1.1\n", "1.1")
    assert it.update() == ("", "1.1")


def test_the_newest_wheel_beside_the_installed_one_is_taken(new_site, tmp_path):
    it = new_site(pip=False)
    for version in ("1.9", "1.10", "1.2"):
        it.release(version)
        it.run(it.python, "-c", f"import backend; backend.build_wheel({str(tmp_path)!r})", cwd=it.origin)
    it.install(*tmp_path.glob("*-1.2-*.whl"))
    assert it.update() == ("I updated Elephas from version 1.2 to 1.10\n", "1.10")
    assert it.update() == ("", "1.10")
