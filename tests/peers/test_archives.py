"""Chromium opens what `compose`, `archive` and `unpack` write."""

import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

from chromium import Chromium

MHTMAIL = Path(os.environ["MHTMAIL"]).resolve()
IMAGE_WIDTHS = "[...document.images].map(image => image.naturalWidth)"
TALL = "<div style='height:3000px'></div>"
# Each page's path without its ending, the red of its heading, and the width of its image.
PAGES = {"Home": ("index", 10, 11), "Lake": ("trips/lake", 20, 22), "River": ("trips/川 下り", 30, 33)}


def png(width):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, 8, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(width + 1) * 8)) + chunk(b"IEND", b"")


class Archives(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Chromium())

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)

    def mhtmail(self, *args):
        env = {**os.environ, "MHTMAIL_CONFIG": str(self.folder / "config.toml")}
        run = subprocess.run([MHTMAIL, *args], cwd=self.folder, env=env, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stderr)

    def open(self, *args):
        self.mhtmail(*args, "-o", "out.mht")
        self.browser.open(self.folder / "out.mht")

    def page(self, expression):
        """The value of an expression in the innermost frame."""
        return self.browser.evaluate(expression, self.browser.frames()[-1])

    def write_site(self):
        links = {
            "Home": "<a href=trips/lake.html>Lake</a>",
            "Lake": "<a href='川 下り.html?from=lake' target=_top>River</a> <a href='川 下り.html#終 点'>End</a>",
            "River": f"<a href=../>Home</a>{TALL}<p id='終 点'>終わり",
        }
        for title, (stem, red, width) in PAGES.items():
            charset = "shift_jis" if title == "River" else "utf-8"
            head = f"<!doctype html><meta charset={charset}><link rel=stylesheet href=/css/{red}.css>"
            self.write(
                f"site/{stem}.html", f"{head}<h1>{title}</h1><img src={width}.png>{links[title]}".encode(charset)
            )
            self.write(f"site/css/{red}.css", f"@import 'more/{red}.css';")
            self.write(f"site/css/more/{red}.css", f"h1 {{ color: rgb({red}, 0, 0) }}")
            self.write(Path("site", stem).with_name(f"{width}.png"), png(width))

    def assert_shows(self, title):
        _, red, width = PAGES[title]
        self.assertEqual(self.page("document.querySelector('h1')?.innerText"), title)
        self.assertEqual(self.page("getComputedStyle(document.querySelector('h1')).color"), f"rgb({red}, 0, 0)")
        self.assertEqual(self.page(IMAGE_WIDTHS), [width])
        self.assertEqual(self.browser.network_requests, [])

    def click_through(self, first, *others):
        self.assert_shows(first)
        for title in (*others, first):
            self.browser.click(title)
            self.assert_shows(title)
        for title in (*reversed(others), first):
            self.browser.back()
            self.assert_shows(title)

    def test_a_composed_archive_shows_its_image(self):
        self.write("note.md", "Grüße\n\n![Chart](chart.png)")
        self.write("chart.png", png(40))
        self.open("compose", "note.md")
        self.assertEqual(len(self.browser.frames()), 1)
        self.assertEqual(self.page(IMAGE_WIDTHS), [40])
        self.assertIn("Grüße", self.page("document.body.innerText"))
        self.assertEqual(self.browser.network_requests, [])

    def test_a_composed_archive_follows_a_link_within_its_page(self):
        self.write("long.html", f"<html><a href=#end>Down</a>{TALL}<img id=end src=chart.png>")
        self.write("chart.png", png(40))
        self.open("compose", "long.html")
        self.browser.click("Down")
        self.assertGreater(self.page("scrollY"), 2000)
        self.assertEqual(self.page(IMAGE_WIDTHS), [40])

    def test_a_site_is_clicked_through_and_back(self):
        self.write_site()
        for links in ("location", "cid"):
            with self.subTest(links=links):
                self.open("archive", "site", "--links", links)
                self.click_through("Home", "Lake", "River")
            with self.subTest(links=links, start="another page"):
                self.open("archive", "site", "--links", links, "--start", "trips/lake.html")
                self.click_through("Lake", "River", "Home")

    def test_a_link_to_a_fragment_of_another_page_scrolls_there(self):
        self.write_site()
        for links in ("location", "cid"):
            with self.subTest(links=links):
                self.open("archive", "site/trips/lake.html", "--root", "site", "--links", links)
                self.browser.click("End")
                self.assert_shows("River")
                self.assertGreater(self.page("scrollY"), 2000)
                self.assertIn("終わり", self.page("document.body.innerText"))

    def test_back_returns_to_a_fragment(self):
        self.write("index.md", f"[Down](#end)\n\n{TALL}\n\n## End\n\n[Other](other.md)")
        self.write("other.md", "Other " * 5000)
        self.open("archive", "index.md")
        self.browser.click("Down")
        self.browser.click("Other")
        self.browser.back()
        self.assertEqual(self.page("document.title"), "End")

    def test_frames_and_linked_images_open(self):
        self.write("index.html", "<a href=b.html target=in>Next</a><iframe name=in src=a.html></iframe>")
        self.write("a.html", "A")
        self.write("b.html", "<img src=icon.svg#view><a href=large.png target=_blank>Large</a>")
        self.write("icon.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><view id='view'/></svg>")
        self.write("large.png", png(30))
        for links in ("location", "cid"):
            with self.subTest(links=links):
                self.open("archive", "index.html", "--links", links)
                self.browser.click("Next")
                self.assertEqual((len(self.browser.frames()), self.page(IMAGE_WIDTHS)), (3, [9]))
                self.browser.click("Large")
                self.assertEqual(self.page(IMAGE_WIDTHS), [30])

    def test_an_unpacked_site_is_clicked_through(self):
        self.write_site()
        self.mhtmail("archive", "site", "--links", "cid", "--start", "trips/lake.html", "-o", "site.mht")
        self.mhtmail("unpack", "site.mht", "-o", "out")
        self.browser.open(self.folder / "out/index.html")
        self.click_through("Lake", "River", "Home")

    def test_an_archive_in_the_manner_of_word_is_converted(self):
        self.write(
            "word.mht",
            b"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\n"
            b"Content-Location: file:///C:/1/a.files/i.png\nContent-Type: image/png\n\n" + png(17) + b"\n--b\n"
            b"Content-Location: file:///C:/1/a.htm\nContent-Type: text/html; charset=gb2312\n\n"
            b"<html><p>\xc4\xe3\xba\xc3<img src=a.files/i.png>\n--b--\n",
        )
        for command in ("archive", "compose"):
            with self.subTest(command=command):
                self.open(command, "word.mht")
                self.assertEqual(self.page("document.body.innerText").strip(), "你好")
                self.assertEqual(self.page(IMAGE_WIDTHS), [17])
