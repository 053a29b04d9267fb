"""The browser that the other tests drive reaches only the port that a test names. Every server here is the test's."""

import socketserver
import tempfile
import threading
import unittest
from pathlib import Path

from chromium import BrowserError, Chromium


class Counter(socketserver.ThreadingTCPServer):
    """Counts connections, and answers each with an empty page."""

    daemon_threads = True

    def __init__(self, host):
        super().__init__((host, 0), socketserver.BaseRequestHandler)
        self.connections = 0
        self.port = self.server_address[1]
        self.url = f"http://{host}:{self.port}/"

    def finish_request(self, request, _):
        self.connections += 1
        if request.recv(1 << 16):
            request.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<title>Served</title>")


class Isolation(unittest.TestCase):
    def serve(self, host="127.0.0.1"):
        server = self.enterContext(Counter(host))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        return server

    def page(self, html):
        file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "page.html"
        file.write_text(html)
        return file

    def try_every_way(self, browser, urls):
        for url in urls:
            browser.open(
                self.page(f"""<link rel=preconnect href={url}><link rel=stylesheet href={url}><img src={url}>
                <iframe src={url}></iframe><script>fetch('{url}'); new WebSocket('ws{url[4:]}')</script>""")
            )
            browser.evaluate(f"void window.open('{url}')")
            browser.open(url)

    def test_no_port_is_reached_by_default(self):
        server = self.serve()
        with Chromium() as browser:
            self.try_every_way(browser, [server.url])
            self.assertIn(server.url, browser.network_requests)
        self.assertEqual(server.connections, 0)

    def test_only_the_named_port_is_reached(self):
        own, other, elsewhere = self.serve(), self.serve(), self.serve("127.0.0.2")
        with Chromium(own.port) as browser:
            browser.open(own.url)
            self.assertEqual(browser.evaluate("document.title"), "Served")
            self.try_every_way(browser, [other.url, f"http://localhost:{other.port}/", elsewhere.url])
        self.assertEqual((other.connections, elsewhere.connections), (0, 0))

    def test_a_link_to_another_host_is_not_clicked(self):
        own, other = self.serve(), self.serve()
        with Chromium(own.port) as browser:
            browser.open(self.page(f"<a href={other.url}>Other</a> <a href={own.url}>Own</a>"))
            with self.assertRaisesRegex(BrowserError, "not the test's own"):
                browser.click("Other")
            self.assertNotIn(other.url, browser.requests)
            browser.click("Own")
            self.assertEqual(browser.evaluate("document.title"), "Served")
