"""Finds the keys that providers issue, by their shape."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from elephas_dagster.secrets.value_shapes import JUDGED, Secret, is_opaque

_LONG_WORD = re.compile(r"[\w-][\w.:-]{18,}[\w-]", re.ASCII)
_HASH_OR_ID = re.compile(r"(?:[a-z]{2,9}[_:])?[0-9a-f-]+")
# Prefixes that detect-secrets does not know.
_PREFIXED = re.compile(
    r"""(?<![A-Za-z0-9])(?: (?:sk|xai|pplx|tvly|nvapi|xapp|xox[a-z]|GOCSPX|AGE-SECRET-KEY)- | (?:ya29|hvs)\. | AIza
    | (?:[sr]k_(?:live|test)|whsec|github_pat|hf|gsk|npm|r8|do[opr]_v1|shp(?:at|ss)|lin_api|ntn|dckr_pat|sbp)_
    )(?P<rest>[\w-]{16,})""",
    re.VERBOSE,
)
# The plugins of detect-secrets that know a single word. The others need its context, or flag hashes and addresses.
_PLUGINS = {
    "aws": "AWSKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}


@cache
def _shapes() -> list[tuple[str, re.Pattern[str]]]:
    """Load the patterns of detect-secrets. Its scanner, which can send a secret to its provider, is never run."""
    plugins = [getattr(import_module(f"detect_secrets.plugins.{name}"), plugin) for name, plugin in _PLUGINS.items()]
    return [(plugin.secret_type, pattern) for plugin in plugins for pattern in plugin.denylist]


def issued(text: str) -> Iterator[Secret]:
    for word in _LONG_WORD.finditer(text):
        head = word[0][:JUDGED]
        # Importing detect-secrets takes longer than a whole capture, so it waits for a word that could be a key.
        if _HASH_OR_ID.fullmatch(head) or not is_opaque(head):
            continue
        shapes = [(found.start(), kind) for kind, pattern in _shapes() if (found := pattern.search(head))]
        if (found := _PREFIXED.search(head)) and is_opaque(found["rest"]):
            shapes.append((found.start(), "API key"))
        for start, kind in shapes:
            yield Secret(word.start() + start, word.end(), kind)
