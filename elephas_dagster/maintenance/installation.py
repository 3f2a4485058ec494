"""Where this installation came from, as its direct_url.json says (PEP 610), and how to install from there again."""

import importlib.metadata
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from elephas_dagster.errors import ElephasError

NAME = "elephas-dagster"
LONGEST_SECONDS = 1800
Upgrade = Callable[[], None]


class Installed(NamedTuple):
    version: str
    url: str
    subdirectory: str
    vcs: str
    revision: str  # the branch, tag or commit that was asked for
    commit: str
    folder: Path | None  # the checkout
    editable: bool


def installed() -> Installed:
    importlib.invalidate_caches()
    # A checkout on sys.path shows as a distribution too, one without a source.
    for distribution in importlib.metadata.distributions(name=NAME):
        if recorded := distribution.read_text("direct_url.json"):
            source = json.loads(recorded)
            url, inner, vcs = source["url"], source.get("subdirectory", ""), source.get("vcs_info", {})
            folder = _path(url) / inner if "dir_info" in source else None
            commit = _git(folder, "rev-parse", "HEAD") if folder and _is_clone(folder) else vcs.get("commit_id", "")
            asked = vcs.get("vcs", ""), vcs.get("requested_revision", "")
            editable = source.get("dir_info", {}).get("editable", False)
            return Installed(distribution.version, url, inner, *asked, commit, folder, editable)
    # Asking an index for the name could install someone else's package.
    raise ElephasError(f"This installation does not record its source. Upgrade {NAME} the way that you installed it.")


def pending(old: Installed) -> Upgrade | None:
    """Find what would install an update, if there may be one. Asking changes nothing that is in use."""
    if old.folder:
        return _from_checkout(old, old.folder)
    if old.vcs == "git" and not _has_moved(old):
        return None
    if old.url.startswith("file:") and old.url.endswith(".whl"):
        wheel = _newer_wheel(_path(old.url).parent, Version(old.version))
        return partial(_install, old, str(wheel)) if wheel else None
    url = (f"{old.vcs}+" if old.vcs else "") + old.url + (f"@{old.revision}" if old.revision else "")
    return partial(_install, old, url + (f"#subdirectory={old.subdirectory}" if old.subdirectory else ""))


def _has_moved(old: Installed) -> bool:
    """Tell whether a ref has moved. A commit's hash never does, and `^{}` gives the commit of a tag."""
    ref = old.revision or "HEAD"
    refs = [f"{kind}{ref}{end}" for kind in ("", "refs/heads/", "refs/tags/") for end in ("", "^{}")]
    listed = [line.split() for line in _run("git", "ls-remote", "--", old.url, *refs).splitlines()]
    commits = {commit for commit, name in listed if name in refs}
    if not commits and not old.commit.startswith(ref):
        raise ElephasError(f"{old.url} no longer has {ref}, from which Elephas was installed.")
    return bool(commits) and old.commit not in commits


def _newer_wheel(folder: Path, version: Version) -> Path | None:
    """Look for a newer wheel beside the installed one, by the version in its name."""
    newer = []
    for path in folder.iterdir():
        with suppress(InvalidWheelFilename):
            name, offered, _, _ = parse_wheel_filename(path.name)
            if name == NAME and offered > version:
                newer.append((offered, path))
    return max(newer)[1] if newer else None


def _from_checkout(old: Installed, folder: Path) -> Upgrade | None:
    install = partial(_install, old, *["--editable"] * old.editable, str(folder))
    if _is_clone(folder) and _follows_a_remote(folder):
        _git(folder, "fetch")
        if _git(folder, "rev-list", "-1", "HEAD..@{upstream}"):
            return partial(_pull, folder, install)
    try:
        declared = Version(tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]["version"])
    except (ValueError, KeyError) as error:
        raise ElephasError(f"{folder / 'pyproject.toml'} gives no version: {error}.") from None
    return install if declared > Version(old.version) else None


def _is_clone(folder: Path) -> bool:
    return (folder / ".git").exists()


def _follows_a_remote(folder: Path) -> bool:
    branch = _git(folder, "rev-parse", "--symbolic-full-name", "HEAD")
    return bool(_git(folder, "for-each-ref", "--format=%(upstream)", branch))


def _pull(folder: Path, install: Upgrade) -> None:
    if _git(folder, "status", "--porcelain", "--untracked-files=no"):
        raise ElephasError(f"{folder} has changes that are not committed, so it is not updated.")
    if _git(folder, "rev-list", "-1", "@{upstream}..HEAD"):
        raise ElephasError(f"{folder} has commits of its own, so it is not updated. Merge or rebase it yourself.")
    before = _git(folder, "rev-parse", "HEAD")
    _git(folder, "merge", "--ff-only", "--no-overwrite-ignore", "@{upstream}")
    try:
        install()
    except BaseException:
        # New code must not run on the old dependencies.
        _git(folder, "reset", "--keep", before)
        raise


def _install(old: Installed, *target: str) -> None:
    if importlib.util.find_spec("pip"):
        pip = sys.executable, "-P", "-m", "pip", "install", "--quiet", "--no-input", "--disable-pip-version-check"
        _run(*pip, *target)
        # pip may keep what it has when the version is the same.
        if not old.folder and installed() == old:
            _run(*pip, "--force-reinstall", "--no-deps", *target)
    elif uv := shutil.which("uv"):
        renew = "--reinstall-package", NAME, "--upgrade-package", NAME
        _run(uv, "pip", "install", "--quiet", "--python", sys.executable, *renew, *target)
    else:
        raise ElephasError(f"{sys.executable} has no pip, and uv is not on the PATH, so nothing can be installed.")


def _path(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path))


def _git(folder: Path, *arguments: str) -> str:
    return _run("git", "-C", str(folder), *arguments)


def _run(*command: str) -> str:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            timeout=LONGEST_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ElephasError(f"The update failed: {error}") from None
    if done.returncode:
        raise ElephasError(f"The update failed. `{' '.join(command)}` said:\n{done.stderr.strip()[-2000:]}")
    return done.stdout.strip()
