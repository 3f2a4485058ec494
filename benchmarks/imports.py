"""Times imports of generated contacts and mail: python -m benchmarks.imports --help."""

import argparse
import email.policy
import mailbox
import os
import subprocess
import sys
import tempfile
import time
from base64 import encodebytes
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random

from wordfreq import top_n_list

from benchmarks.generators.population import Person, Skew, populate
from elephas_dagster import api

START = datetime(2020, 1, 1, tzinfo=UTC)
NEEDLE = "The spare key is with the quokka keeper."


def people(count: int) -> list[Person]:
    return populate(count, Random(1), START, START + timedelta(days=2000), Skew())


def write_contacts(path: Path, count: int) -> None:
    cards = [
        f"BEGIN:VCARD\r\nVERSION:3.0\r\nFN:{person.name}\r\nORG:{person.org}\r\nEMAIL;TYPE=HOME:{person.email}\r\n"
        f"EMAIL;TYPE=WORK:{person.work_email}\r\nTEL;TYPE=CELL:{person.phone}\r\nBDAY:--0304\r\nEND:VCARD\r\n"
        for person in people(count)
    ]
    path.write_text("".join(cards))


def write_mailbox(path: Path, size: int, attached: float) -> int:
    """Write replies of some 300 words and as many quoted, a share of them with a file of up to 600 KB."""
    rng, senders, words = Random(2), people(3000), top_n_list("en", 30_000)
    weights, count = list(accumulate(1 / rank for rank in range(1, len(words) + 1))), 0

    def text(prefix: str) -> str:
        lines = [rng.choices(words, cum_weights=weights, k=12) for _ in range(rng.randint(2, 50))]
        return "".join(f"{prefix}{' '.join(line)}\n" for line in lines)

    with path.open("w") as box:
        while box.tell() < size:
            sender, other = (senders[int(len(senders) * rng.random() ** 3)] for _ in range(2))
            sent, count = START + timedelta(minutes=10 * count), count + 1
            box.write(
                f"From x {sent.ctime()}\nMessage-ID: <{count}@post.example>\nDate: {format_datetime(sent)}\n"
                f"From: {sender.name} <{sender.email}>\nTo: me@post.example, {other.name} <{other.email}>\n"
                f"Subject: Re: {rng.choice(words)}\nContent-Type: multipart/mixed; boundary=b\n\n--b\n"
                f"Content-Type: text/plain; charset=utf-8\n\n{NEEDLE * (count == 100)}\n{text('')}\n{text('> ')}\n"
            )
            if rng.random() < attached:
                box.write("--b\nContent-Type: image/jpeg\nContent-Transfer-Encoding: base64\n\n")
                box.write(encodebytes(rng.randbytes(rng.randrange(600_000))).decode())
            box.write("--b--\n\n")
    return count


def parse(path: Path) -> float:
    """Time the standard library's parse of a mailbox: each message's sender, date and text."""
    began = time.perf_counter()
    for message in mailbox.mbox(path, partial(email.message_from_binary_file, policy=email.policy.default)):
        _ = message["From"].addresses, message["Date"].datetime, message.get_body().get_content()
    return time.perf_counter() - began


def imported(root: Path, path: Path) -> tuple[float, int]:
    """Time the command. Also returns the peak memory of its largest process, in MB."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "elephas_dagster", "import", str(path), "--root", str(root)])
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - began, usage.ru_maxrss >> 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--contacts", type=int, default=10_000)
    parser.add_argument("--megabytes", type=int, default=1024, help="the size of the mailbox")
    parser.add_argument("--attached", type=float, default=0.15, help="the share of messages that have a file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        contacts, box, root = (Path(scratch, name) for name in ("contacts.vcf", "mail.mbox", "mail"))
        write_contacts(contacts, options.contacts)
        seconds, memory = imported(Path(scratch, "contacts"), contacts)
        print(f"{options.contacts:,} contacts: {seconds:.1f} s, {memory} MB")
        count = write_mailbox(box, options.megabytes << 20, options.attached)
        floor, (seconds, memory) = parse(box), imported(root, box)
        print(
            f"{count:,} messages: {seconds:.1f} s, {seconds / floor:.2f} times the parse of {floor:.1f} s, {memory} MB"
        )
        for _ in range(2):
            began = time.perf_counter()
            assert NEEDLE in api.recall(api.Root(root), "Who is the quokka keeper?").results[0].text
        print(f"A warm question: {1000 * (time.perf_counter() - began):.0f} ms")


if __name__ == "__main__":
    main()
