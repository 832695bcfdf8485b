"""Headless Chromium, driven through its DevTools pipe. It can resolve no host name."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--hide-scrollbars",
]


class Browser:
    def __init__(self, width: int = 1240, height: int = 800) -> None:
        self._profile = tempfile.TemporaryDirectory(prefix="hopfit-browser-", ignore_cleanup_errors=True)
        flags = [
            *FLAGS,
            f"--user-data-dir={self._profile.name}",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
        ]
        # Chromium takes commands on descriptor 3 and answers on 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null', "sh", str(CHROMIUM), *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self._unread = b""
        self._events: list[Any] = []
        self._session: dict[str, str] = {}
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self._call(f"{domain}.enable")
        self.resize(width, height)

    def close(self) -> None:
        self._process.communicate()  # it ends when its pipe closes
        self._profile.cleanup()

    def resize(self, width: int, height: int) -> None:
        self._call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def open(self, page: Path) -> None:
        self._events.clear()
        self._call("Page.navigate", url=page.as_uri())
        self.evaluate("document.readyState === 'complete' || new Promise(done => { onload = done; })")

    def evaluate(self, script: str) -> Any:
        reply = self._call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in reply:
            raise AssertionError(reply["exceptionDetails"])
        return reply["result"].get("value")

    def emulate(self, media: str = "screen", scheme: str = "light") -> None:
        self._call("Emulation.setEmulatedMedia", media=media,
                   features=[{"name": "prefers-color-scheme", "value": scheme}])

    def click(self, element: str) -> None:
        """With the mouse, in the middle of the element that this script gives."""
        x, y = self.evaluate(f"""(element => {{
            element.scrollIntoView({{block: "center", inline: "center"}});
            const box = element.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2]; }})({element})""")
        for kind in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key: str) -> None:
        code = {"Tab": 9, "Enter": 13, "Escape": 27}.get(key, 0)
        text = "\r" if key == "Enter" else ""
        self._call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text)
        self._call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def download(self, button: str, expected: Path) -> None:
        """Clicks the button, and waits for the file."""
        self._call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(expected.parent))
        self.click(button)
        deadline = time.monotonic() + 30
        while not (expected.exists() and expected.stat().st_size > 0):
            assert time.monotonic() < deadline, f"{expected.name} was not saved"
            time.sleep(0.05)

    def complaints(self) -> list[Any]:
        """All that has reached the console since the page was opened."""
        return self._of("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")

    def requests(self) -> list[str]:
        return [event["request"]["url"] for event in self._of("Network.requestWillBeSent")]

    def _of(self, *methods: str) -> list[Any]:
        return [event["params"] for event in self._events if event["method"] in methods]

    def _call(self, method: str, **params: Any) -> Any:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params, **self._session}).encode() + b"\0"
        )
        while True:
            while b"\0" not in self._unread:
                more = self._process.stdout.read(1 << 20)
                if not more:
                    raise AssertionError(f"Chromium ended during {method}")
                self._unread += more
            text, self._unread = self._unread.split(b"\0", 1)
            message = json.loads(text)
            if "error" in message:
                raise AssertionError(message["error"])
            if "id" in message:
                return message["result"]
            self._events.append(message)
