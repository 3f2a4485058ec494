"""The root's token: a private file, made on first use."""

import errno
import logging
import os
import re
import secrets
import uuid
from contextlib import suppress

from elephas_dagster.common.paths import Root, write_whole
from elephas_dagster.errors import ElephasError

SHORTEST = 16
_READ_ONLY = errno.EACCES, errno.EPERM, errno.EROFS
log = logging.getLogger(__name__)


def is_valid(token: str) -> bool:
    return bool(re.fullmatch(f"[!-~]{{{SHORTEST},}}", token))


def choose(root: Root, given: str | None, is_open: bool) -> str | None:
    """Return the token that was given, else none for an open server, else the root's."""
    return given if given is not None or is_open else of_root(root)


def of_root(root: Root) -> str:
    """Read the root's token, making it if need be. A read-only root gets one that is not kept."""
    fresh = secrets.token_hex(24)
    try:
        if not root.token.exists():
            _keep(root, fresh)
        return _read(root)
    except OSError as error:
        if error.errno not in _READ_ONLY:
            raise ElephasError(f"{root.token}: {error.strerror}.") from None
        log.warning("%s: %s. The token lasts only until this server stops.", root.token, error.strerror)
        return fresh


def _keep(root: Root, token: str) -> None:
    root.create()
    draft = root.token.with_name(f".{uuid.uuid4().hex}.tmp")
    write_whole(draft, f"{token}\n".encode())
    try:
        # Unlike a rename, a link never replaces, so servers that start together all read the first one's token.
        with suppress(FileExistsError):
            os.link(draft, root.token)
    finally:
        draft.unlink()


def _read(root: Root) -> str:
    token, advice = root.token.read_text("ascii", "replace").strip(), "Delete it, and a new one will be made."
    if not is_valid(token):
        raise ElephasError(f"{root.token} does not hold a token. {advice}")
    if root.token.stat().st_mode & 0o077:
        raise ElephasError(f"{root.token} is open to other users: its mode must be 600. {advice}")
    return token
