"""A command on a real pseudo-terminal, answered at its prompts."""

import os
import pty
import select
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil


class Terminal:
    def __init__(self, descriptor, process):
        self._descriptor, self.process = descriptor, process
        self.screen, self._seen = "", 0

    def expect(self, text):
        while text not in self.screen[self._seen :]:
            assert self._read(), f"it ended without saying {text!r}:\n{self.screen}"
        self._seen = self.screen.index(text, self._seen) + len(text)

    def answer(self, prompt, keys):
        self.expect(prompt)
        os.write(self._descriptor, keys.encode())

    def interrupt(self, prompt):
        """Python misses a Ctrl-C that comes between its prompt and its read, so wait until it reads."""
        self.expect(prompt)
        while psutil.Process(self.process.pid).status() == psutil.STATUS_RUNNING:
            time.sleep(0.01)
        os.write(self._descriptor, b"\x03")

    def status(self):
        while self._read():
            pass
        assert "Traceback" not in self.screen, self.screen
        return self.process.wait(60)

    def _read(self):
        assert select.select([self._descriptor], [], [], 60)[0], f"it is stuck:\n{self.screen}"
        with suppress(OSError):  # Linux's way to say that the other side has closed
            self.screen += (text := os.read(self._descriptor, 4096).decode(errors="replace"))
            return bool(text)
        return False


@contextmanager
def terminal(installation, *arguments):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [*installation.program, *arguments],
        cwd=installation.folder,
        env=installation.env,
        preexec_fn=lambda: os.login_tty(theirs),
    )
    os.close(theirs)
    try:
        yield Terminal(ours, process)
    finally:
        process.terminate()
        process.wait()
        os.close(ours)
