"""Serves the benchmark's pages, opens one in a fresh Chromium, and returns what it posts."""

import functools
import gzip
import json
import mimetypes
import os
import queue
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

FLAGS = [
    "--headless",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--enable-unsafe-webgpu",
]
# Without these, headless Chromium on Linux does not use a real GPU.
GPU_FLAGS = ["--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface"]
# Chromium is busy for a while after it starts.
SETTLING_S = 2
PATIENCE_S = 300
PACKET_BYTES = 16_384
# Frames stand for the camera, so they do not cross the link.
CAMERA = "frames"


@functools.cache
def gzipped(path: Path) -> bytes:
    return gzip.compress(path.read_bytes(), 6)


class Site(ThreadingHTTPServer):
    """`folders` are served by name, and the one named "" at the root."""

    def __init__(self, folders: dict[str, Path], page: str, mbit_s: float | None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.folders, self.page, self.mbit_s = folders, page, mbit_s
        self.results: queue.Queue[Any] = queue.Queue()
        self.link = threading.Lock()
        self.link_is_free_at = 0.0

    def cross_link(self, count: int) -> None:
        """All connections share one link."""
        if self.mbit_s:
            with self.link:
                # A late wake-up must not cost bandwidth.
                start = max(self.link_is_free_at, time.monotonic() - 0.005)
                arrival = self.link_is_free_at = start + count * 8e-6 / self.mbit_s
            time.sleep(max(0, arrival - time.monotonic()))


class Handler(BaseHTTPRequestHandler):
    server: Site

    def do_GET(self) -> None:
        name = urlsplit(self.path).path[1:]
        if not name:
            self.reply(
                {"Content-Type": "text/html", "Refresh": f"{SETTLING_S}; {self.server.page}"}
            )
            return
        folder, rest = name.split("/", 1) if "/" in name else ("", name)
        root = self.server.folders.get(folder)
        if not root or ".." in rest or not (path := root / rest.lstrip("/")).is_file():
            self.send_error(404)
        elif folder == CAMERA:
            self.reply({})
            self.wfile.write(path.read_bytes())
        else:
            body = gzipped(path)
            kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
            self.reply({"Content-Type": kind, "Content-Encoding": "gzip"})
            for start in range(0, len(body), PACKET_BYTES):
                packet = body[start : start + PACKET_BYTES]
                self.server.cross_link(len(packet))
                self.wfile.write(packet)

    def do_POST(self) -> None:
        result = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.reply({})
        self.server.results.put(result)

    def reply(self, headers: dict[str, str]) -> None:
        self.send_response(200)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def renderer_footprint_mb(group: int) -> float:
    """The largest page process of a browser: its resident memory, less the program's own files."""
    largest = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_ours = os.getpgid(int(process.name)) == group
            if is_ours and b"--type=renderer" in (process / "cmdline").read_bytes():
                lines = (process / "status").read_text().splitlines()
                own = (line for line in lines if line.startswith(("RssAnon", "RssShmem")))
                largest = max(largest, sum(int(line.split()[1]) for line in own))
        except OSError:
            continue  # It has just ended.
    return largest * 1024 / 1e6


@dataclass
class Chromium:
    binary: str
    folders: dict[str, Path]
    flags: Sequence[str] = ()

    def open(self, page: str, mbit_s: float | None = None, watch_memory: bool = False) -> Any:
        """Watching adds `peak_mb` to the result, and disturbs its timings."""
        with (
            Site(self.folders, page, mbit_s) as site,
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        ):
            threading.Thread(target=site.serve_forever, daemon=True).start()
            sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
            command = [self.binary, *FLAGS, *sandbox, *self.flags, f"--user-data-dir={profile}"]
            browser = subprocess.Popen(
                [*command, f"http://127.0.0.1:{site.server_port}/"],
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            try:
                peak_mb, deadline = 0.0, time.monotonic() + PATIENCE_S
                while watch_memory and site.results.empty() and time.monotonic() < deadline:
                    peak_mb = max(peak_mb, renderer_footprint_mb(browser.pid))
                    time.sleep(0.01)
                result = site.results.get(timeout=max(0, deadline - time.monotonic()))
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
                browser.wait()
                site.shutdown()
        if "error" in result:
            raise SystemExit(f"{page}: {result['error']}")
        return result | ({"peak_mb": peak_mb} if watch_memory else {})
