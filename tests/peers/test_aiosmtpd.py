"""A message sent to aiosmtpd with STARTTLS and a login arrives whole, and dkimpy verifies its signature."""

import email
import email.policy
import random
import re

import dkim
from mail_peers import PASSWORD, PNG, USER, MailTest

NEWSLETTER = f"""---
from: Zoë Müller <{USER}>
subject: Grüße from a subject that is long enough to be folded over more than one line 🎈
unsubscribe: https://example.com/leave
one-click: true
---
# News of the week

.

![Dot](dot.png)
"""


class Aiosmtpd(MailTest):
    def setUp(self):
        super().setUp()
        self.server = self.start_server()
        self.write("news.md", NEWSLETTER)
        self.write("dot.png", PNG)

    def send(self, *args, password=PASSWORD, code=0):
        return self.mhtmail(*args, *self.server.flags, code=code, MHTMAIL_PASSWORD=password)

    def test_a_message_arrives_whole(self):
        data = random.Random(1).randbytes(2_000_000)
        self.write("data.bin", data)
        recipients = ["--to", "grace@example.org", "--bcc", "hidden@example.org"]
        self.send("compose", "news.md", "--send", *recipients, "--attach", "data.bin", "-o", "copy.eml")

        [got] = self.server.mails
        self.assertEqual((got.mail_from, got.rcpt_tos), (USER, ["grace@example.org", "hidden@example.org"]))
        self.assertEqual((self.folder / "copy.eml").read_bytes(), b"Bcc: <hidden@example.org>\r\n" + got.content)
        parts = email.message_from_bytes(got.content, policy=email.policy.default).walk()
        self.assertEqual([part.get_content() for part in parts if part.get_filename()][-2:], [PNG, data])

    def test_a_wrong_password_sends_nothing(self):
        done = self.send("compose", "news.md", "--send", "--to", "grace@example.org", password="wrong", code=1)
        self.assertIn("535", done.stderr)
        self.assertEqual(self.server.mails, [])

    def test_dkimpy_verifies_what_each_command_sent_and_rejects_a_changed_copy(self):
        self.write("list.csv", "email\na@example.org\nb@example.org\n")
        for algorithm in ["rsa", "ed25519"]:
            with self.subTest(algorithm):
                keygen = ["dkim", "keygen", "--domain", "example.com", "--selector", algorithm, "-o", "key.pem"]
                (self.folder / "key.pem").unlink(missing_ok=True)
                line = self.mhtmail(*keygen, "--algorithm", algorithm).stdout
                records = {line.split()[0].encode(): "".join(re.findall('"(.*?)"', line)).encode()}
                sign = ["--dkim-key", "key.pem", "--dkim-selector", algorithm]
                self.server.mails.clear()
                self.send("compose", "news.md", "--send", "--to", "grace@example.org", *sign)
                journal = ["--yes", "--journal", f"{algorithm}.journal"]
                self.send("merge", "news.md", "--list", "list.csv", "--send", *journal, *sign)
                self.mhtmail("compose", "news.md", "--to", "grace@example.org", "--bcc", "hidden@example.org")
                self.send("send", "news.eml", *journal, *sign)

                self.assertEqual(len(self.server.mails), 4)
                for mail in self.server.mails:
                    self.assertTrue(verifies(mail.content, records))
                    for old, new in [(b"week", b"year"), (b"/leave", b"/stays"), (b"=One-Click", b"=Two-Click")]:
                        self.assertFalse(verifies(mail.content.replace(old, new), records))

    def test_keys_from_openssl_sign_another_programs_message(self):
        head = f"FROM:\t {USER} \nto:   grace@example.org,\n\tb@example.org\nSubject:\nCc: c@example.org\n\n"
        bodies = ["", "\n\n", "a \t b  \n\n \t\n", " \n.dot\nno line end", "lone\rreturn\n"]
        for kind, command in [("rsa", "genrsa -traditional"), ("ed25519", "genpkey -algorithm ed25519")]:
            self.openssl(f"{command} -out key.pem")
            public = "".join(self.openssl("pkey -in key.pem -pubout").splitlines()[1:-1])
            # The record of an Ed25519 key holds its bare 32 bytes, without the 12 before them.
            records = {b"a._domainkey.example.com.": f"k={kind}; p={public[16 * (kind != 'rsa') :]}".encode()}
            for number, body in enumerate(bodies):
                with self.subTest(kind=kind, body=body):
                    self.write("other.eml", head + body)
                    sign = ["--dkim-key", "key.pem", "--dkim-selector", "a"]
                    self.send("send", "other.eml", "--yes", "--journal", f"{kind}{number}.journal", *sign)
                    self.assertTrue(verifies(self.server.mails.pop().content, records))


def verifies(message, records):
    return dkim.verify(message, dnsfunc=lambda name, timeout: records[name])
