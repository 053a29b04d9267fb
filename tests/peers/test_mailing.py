"""Mailings against a real terminal, a full disk, aiosmtpd, Python's mbox reader and a workbook from openpyxl."""

import datetime
import email
import email.policy
import json
import mailbox
import os
import pty
import select
import socket
import subprocess
import tempfile
import termios
import unittest
from pathlib import Path

import openpyxl
from aiosmtpd.controller import Controller

MHTMAIL = str(Path(os.environ["MHTMAIL"]).resolve())
LETTER = "---\nfrom: club@example.com\nsubject: For {{ name }}\n---\nFrom us to {{ name }}\n"
MERGE = [MHTMAIL, "merge", "news.md", "--list", "list.csv"]


class Terminal:
    """A command whose controlling terminal is a pseudo-terminal."""

    def __init__(self, command, folder, environment):
        self.master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (24, 100))
        self.child = subprocess.Popen(
            ["setsid", "--ctty", *command], cwd=folder, env=environment, stdin=slave, stdout=slave, stderr=slave
        )
        os.close(slave)
        self.screen = b""

    def expect(self, text):
        while text.encode() not in self.screen:
            if not select.select([self.master], [], [], 120)[0]:
                raise AssertionError(f"{text!r} is not in {self.screen!r}")
            self.screen += os.read(self.master, 4096)

    def type(self, text):
        os.write(self.master, text.encode())

    def close(self):
        self.child.kill()
        self.child.wait()
        os.close(self.master)


class Mailing(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.recipients = []
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        server = Controller(self, hostname="127.0.0.1", port=port, server_hostname="test.example", ready_timeout=60)
        server.start()
        self.addCleanup(server.stop)
        self.environment = os.environ | {
            "MHTMAIL_CONFIG": str(self.folder / "config.toml"),
            "MHTMAIL_SMTP": f"smtp://127.0.0.1:{port}",
            "TERM": "xterm",
        }
        (self.folder / "news.md").write_text(LETTER)
        self.members = [f"m{number}@example.org" for number in range(200)]
        (self.folder / "list.csv").write_text("email,name\n" + "".join(f"{to},Zoë\n" for to in self.members), "utf-8")

    async def handle_DATA(self, server, session, envelope):
        self.recipients += envelope.rcpt_tos
        return "250 kept"

    def run_here(self, command):
        options = {"cwd": self.folder, "env": self.environment, "stdin": subprocess.DEVNULL}
        return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)

    def counts(self):
        return json.loads(self.run_here([MHTMAIL, "status", "news.md", "--json"]).stdout)

    def terminal(self, command):
        terminal = Terminal(command, self.folder, self.environment)
        self.addCleanup(terminal.close)
        return terminal

    def test_a_terminal_is_asked_even_when_the_list_is_piped_or_errors_are_redirected(self):
        for script in ['"$0" "$@" list.csv', 'cat list.csv | "$0" "$@" -', '"$0" "$@" list.csv 2>log']:
            flags = ["merge", "news.md", "--send", "--bcc", "file@example.com", "--list"]
            terminal = self.terminal(["sh", "-c", script, MHTMAIL, *flags])
            terminal.expect("file@example.com, who gets all 200 messages")
            terminal.expect("Send 200 messages? [y/N]")
            terminal.type("\n")
            self.assertEqual(terminal.child.wait(120), 1)
        self.assertEqual((self.folder / "log").read_text().splitlines()[-1], "Nothing was sent.")
        self.assertEqual(self.recipients, [])

    def test_the_question_shows_the_message_of_the_first_row_that_is_due(self):
        (self.folder / "list.csv").write_text("email,name\nada@example.org,Ada\ngus@example.org,Gus\n")
        self.run_here([*MERGE, "--send", "--limit", "1"])
        terminal = self.terminal([*MERGE, "--send"])
        terminal.expect("[y/N]")
        self.assertIn(b"To       gus@example.org\r\nSubject  For Gus\r\n", terminal.screen)

    def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing_uncertain(self):
        terminal = self.terminal([*MERGE, "--send", "--rate", "60/m", "--connections", "2"])
        terminal.expect("[y/N]")
        terminal.type("y\n")
        terminal.expect("2/200")
        terminal.expect(" left")
        terminal.type("\x03")
        terminal.expect("Repeat the command")
        self.assertEqual(terminal.child.wait(120), 130)
        self.assertEqual((self.counts()["sent"], self.counts()["uncertain"]), (len(self.recipients), 0))

    def test_a_full_disk_stops_the_run_before_anything_unrecorded_is_sent(self):
        on_a_small_disk = ["sh", "-c", 'trap "" XFSZ; ulimit -f 600; exec "$0" "$@"', *MERGE]
        run = self.run_here([*on_a_small_disk, "--send", "--connections", "3"])
        self.assertEqual(run.returncode, 75, run.stderr)
        self.assertIn("journal", run.stderr)
        counts = self.counts()
        self.assertTrue(0 < counts["sent"] <= len(self.recipients) <= counts["sent"] + counts["uncertain"] < 200)
        self.assertLessEqual(counts["uncertain"], 3)
        self.run_here([*MERGE, "--send"])
        self.assertCountEqual(self.recipients, self.members)

        run = self.run_here([*on_a_small_disk, "-o", "all.mbox", "--attach", "list.csv"])
        self.assertEqual(run.returncode, 1, run.stderr)
        self.assertCountEqual(os.listdir(self.folder), ["news.md", "list.csv", "mhtmail.journal", "journals.txt"])

    def test_a_workbook_becomes_an_mbox_that_python_reads(self):
        cells = [
            (8.1, '"€"#,##0.00', "€8.10"),
            (-1234.5, "#,##0.00 [$€-407]", "-1,234.50 €"),
            (datetime.date(2026, 10, 9), "dd.mm.yyyy", "09.10.2026"),
            (datetime.time(14, 30), "h:mm AM/PM", "2:30 PM"),
            (731, "00000", "00731"),
            (0.125, "0.0%", "12.5%"),
            ("山田 & <Co>", "@", "山田 & <Co>"),
        ]
        book = openpyxl.Workbook()
        for row in [["Members"], [], ["E-Mail", "Name"]]:
            book.active.append(row)
        for to, (value, number_format, _) in zip(self.members, cells):
            book.active.append([to, value])
            book.active.cell(book.active.max_row, 2).number_format = number_format
        book.save(self.folder / "list.xlsx")
        run = self.run_here([*MERGE[:-1], "list.xlsx", "-o", "all.mbox"])
        self.assertEqual(run.returncode, 0, run.stderr)

        box = mailbox.mbox(self.folder / "all.mbox")
        self.addCleanup(box.close)
        messages = [email.message_from_bytes(box.get_bytes(key), policy=email.policy.default) for key in box.iterkeys()]
        texts = [message.get_body(("plain",)).get_content().strip() for message in messages]
        self.assertEqual(texts, [f"From us to {shown}" for _, _, shown in cells])
