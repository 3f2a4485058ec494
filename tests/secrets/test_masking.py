"""Keys are put together here from filler, so that no line of this file looks like a live one."""

import json
import socket
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elephas_dagster import api, secrets
from elephas_dagster.secrets import MASK

FILLER = "FAKE0fake1" * 30
KEY = FILLER[:32]
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
# A text with a place for its secret, the secret, and its kind.
SECRETS = [
    ("use {} for the repo", "ghp_" + FILLER[:36], "GitHub Token"),
    ("id {}.", "AKIA" + FILLER[:16].upper(), "AWS Access Key"),
    ("\x1b[1m{}\x1b[0m", "glpat-" + FILLER[:20], "GitLab Token"),
    ("got {} back", f"eyJ{FILLER[:20]}.eyJ{FILLER}.{FILLER[:43]}", "JSON Web Token"),
    ("https://chat.example/bot{}/getMe", "123456789:" + FILLER[:35], "Telegram Bot Token"),
    ("try {}, please", "sk-ant-api03-" + FILLER[:90], "API key"),
    ("我的密钥是{}。", "hf_" + FILLER[:34], "API key"),
    ("export SHOP_API_KEY={} and deploy", KEY, "API key"),
    ("MAPS_KEY={}", KEY, "key"),
    ('{{"client_secret": "{}", "n": 1}}', FILLER, "secret"),
    (r'"{{\"apiKey\": \"{}\"}}"', KEY, "API key"),
    ("https://x.example/?key=a&access_token={}&page=2", KEY, "token"),
    ("api_key: {}", "123e4567-e89b-12d3-a456-426614174000", "API key"),
    ("curl -H 'Authorization: Bearer {}' x.example", KEY, "token"),
    ("Authorization: Basic {}", "ZmFrZTpmYWtl", "token"),
    ("Cookie: {}", f"theme={KEY}; id=7", "cookie"),
    ("postgres://ada:{}@db.example:5432/app", "p@ss!fake", "password"),
    ("redis://:{}@cache.example", "swordfish", "password"),
    ("curl -s -u ada:{} x.example", "swordfish", "password"),
    ("mysql -u root -p{} app", "swordfish", "password"),
    ("login --password {} --quiet", "hunter2", "password"),
    ("DB_PASSWORD={} ./start", "swordfish", "password"),
    ("db:\n  password: {}\n  port: 5432", "swordfish", "password"),
    ("passphrase = '{}'", "correct horse battery staple", "password"),
    ("Server=db;Pwd={};Port=1", "hunter2", "password"),
    ("<password>{}</password>", "hunter2", "password"),
    ("my password is {}", "hunter2!", "password"),
    ("The wifi password for the office is {}.", "sunflower", "password"),
    ("I changed my password to {} today", "Tr0ub4dor&3", "password"),
    ("user ada, password {}, thanks", "hunter2", "password"),
    ("I use {} as my password everywhere", "Zebra!2020", "password"),
    ("Mi contraseña es {}", "Gato1234", "password"),
    ("mot de passe : {}", "Chat1234", "password"),
    ("我的密码是{}", "Mao12345", "password"),
    ("CREATE USER ada WITH PASSWORD '{}';", "tulip-season", "password"),
    ("define('DB_PASSWORD', '{}');", "swordfish", "password"),
    ("docker login -u ada -p {} registry.example", "swordfish", "password"),
    ("My PIN number is {}.", "4821", "PIN"),
    ("here:\n{}\nthanks", f"{BEGIN}\n{FILLER[:64]}\nAB==\n{END}", "private key"),
    ('{{"pem": "{}"}}', rf"{BEGIN}\n{FILLER[:64]}\n{END}", "private key"),
    ("{}\nand it was cut off", f"{BEGIN}\n{FILLER[:64]}\n{FILLER[:30]}", "private key"),
]
ORDINARY = [
    "The spare key is in the blue folder",
    "my password is too short",
    "My password is terrible. The password was changed. The password is case-sensitive, and the password is wrong!",
    "The password is 12 characters long, and the password is SHA-256 hashed",
    "Bitwarden is my password manager, and 1Password is my password manager at work. My password is awesome!",
    "fields = ('user', 'password', 'address'); monkey=banana123",
    "Send the password to Marianne.",
    "the token budget is 4000, and max_token=4000",
    "The secret is patience. The key is C#. My boarding pass is 14C. The pin is 13.",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, request 123e4567-e89b-12d3-a456-426614174000",
    "token: fact_0123456789abcdef",
    "private_key: /home/ada/.ssh/id_ed25519 and PWD=/home/ada/work2",
    "version 1.13.33-rc.1+build.20260101 of sk-learn-compatible-estimators",
    "password = request.form['password']; token = self.token; login(password=password)",
    "def login(password: str, api_key: SecretStr) -> None:",
    'API_KEY=$API_KEY TOKEN="${TOKEN}" api_key="your-api-key-here" password: <password>',
    '{"password": "Must have 8 characters", "cache_key": "user:12345:v2", "PUBLIC_KEY": "a1b2c3d4e5f6"}',
    "http://localhost:3000?email=ada@quill.example and postgres://user:password@host/db",
    "Authorization: Bearer <token>, says the bearer of bad news",
    f"It starts with {BEGIN} and ends with {END}.",
]


@pytest.mark.parametrize(("text", "secret", "kind"), SECRETS, ids=[text for text, _, _ in SECRETS])
def test_a_secret_is_masked_whole_and_its_surroundings_stay(text, secret, kind):
    assert secrets.masked(text.format(secret)) == text.format(MASK)
    assert secrets.kinds_in(text.format(secret)) == [kind]
    assert secrets.kinds_in(text.format(MASK)) == []


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_unchanged(text):
    assert (secrets.masked(text), secrets.kinds_in(text)) == (text, [])


@given(st.lists(st.sampled_from(SECRETS), max_size=6), st.sampled_from(ORDINARY))
def test_neighbours_do_not_hide_a_secret(chosen, ordinary):
    def document(secret_of):
        return f"\n{ordinary}\n".join(text.format(secret_of(secret)) for text, secret, _ in chosen)

    assert secrets.masked(document(lambda secret: secret)) == document(lambda _: MASK)


def test_json_is_masked_by_its_values_and_by_the_names_of_its_fields():
    given = {"db": {"password": "swordfish", "pin": 4821}, "api_keys": [KEY], "log": ["my password is hunter2"]}
    plain = {"tokens": 4000, "key": "name", "has_password": True, "secret": None, "share": 0.5}
    expected = {"db": {"password": MASK, "pin": MASK}, "api_keys": [MASK], "log": [f"my password is {MASK}"]}
    assert secrets.masked_json(given | plain) == expected | plain


def test_a_captured_secret_never_reaches_the_disk(memory):
    event = api.extract(memory.root, "tool_call", f"export SHOP_API_KEY={KEY}", meta={"env": {"PGPASSWORD": KEY}})
    [file] = memory.root.events.iterdir()
    written = json.loads(file.read_text())
    assert written["content"] == event.content == f"export SHOP_API_KEY={MASK}"
    assert written["meta"] == event.meta == {"env": {"PGPASSWORD": MASK}}


def test_no_secret_is_sent_to_its_provider(monkeypatch):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address) or [])
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    assert secrets.kinds_in(f"xoxb-1-2-{KEY} sk_live_{KEY}") == ["Slack Token", "Stripe Access Key"]
    assert attempts == []


def test_ordinary_text_does_not_pay_for_importing_the_library():
    script = (
        "import sys, elephas_dagster.secrets as s; s.masked(sys.stdin.read()); print('detect_secrets' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], input="\n".join(ORDINARY), capture_output=True, text=True)
    assert done.stdout == "False\n"


@pytest.mark.parametrize(
    "form",
    [
        "DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K={}\n",
        '\x1b[34;1m"password"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m"{}"\x1b[0m',
        "\x1b[1mpassword\x1b(B\x1b[m: \x1b[32m{}\x1b[0m",
        r'"DB_\u001b[31mPASSWORD\u001b[0m={}"',
        "postgres://ada:\x1b[31m{}\x1b[0m@host/db",
    ],
)
@pytest.mark.parametrize("secret", ["swordfish99", "sword\x1b[31mfish\x1b[0m99"])
def test_colours_hide_no_secret_and_the_rest_keeps_them(form, secret):
    assert secrets.masked(form.format(secret)) == form.format(MASK)


def test_colours_hide_no_field_name_and_make_no_secret():
    assert list(secrets.masked_json({"\x1b[1mpassword\x1b[0m": "swordfish"}).values()) == [MASK]
    assert secrets.kinds_in("password: \x1b[31mrequired\x1b[0m") == []
