"""One run of one test: its seed, what counts as a fault, and the report of those that it met."""

import asyncio
import random
import re
import signal
import sys
import threading
import traceback
from collections import Counter
from contextlib import asynccontextmanager
from time import process_time

import pytest
import structlog

LONG = pytest.param("long", marks=[pytest.mark.long, pytest.mark.timeout(0)])  # each input has a deadline

# A loop that spins never lets a deadline fire. Counted in CPU time, which a busy machine does not stretch.
_MOST_CPU_SECONDS = 20
_MOST_SECONDS = 120
_LONGEST_SHOWN = 3000
_REPEATS = re.compile(rb"(.{1,12}?)\1{30,}", re.DOTALL)
# The words of Python's own exceptions, which a handler or a validator has caught and passed on.
_PYTHONS_WORDS = re.compile(
    r"Traceback|<class '|NoneType|object has no attribute|object is not |invalid literal for|Invalid IPv6"
    r"|could not convert|codec can't|Exceeds the limit|int too (large|big)|isoformat|unsupported operand"
    r"|(year \S+ is|value|index) out of range|values to unpack|\b(Key|Type|Value|Index|Overflow)Error\b"
)


class Spinning(Exception):
    pass


class Run:
    def __init__(self, seed, count):
        self.seed, self.count = seed, count  # no count in the short form
        self.outcomes, self.faults = Counter(), {}
        self.inputs, self.dearest = 0, (0, "")
        self._target, self._input = "the set-up", b""

    @property
    def is_long(self):
        return self.count is not None

    def chances(self, target, *, short, weight=1):
        """A generator for each input, so that one input's draws do not move the next one's."""
        for number in range(self.count * weight if self.is_long else short):
            self._target = f"{target}, input {number}"
            self.inputs += 1
            yield random.Random(f"{self.seed} {self._target}")

    @asynccontextmanager
    async def sending(self, data):
        self._input, began = data, process_time()
        signal.setitimer(signal.ITIMER_PROF, _MOST_CPU_SECONDS)
        try:
            async with asyncio.timeout(_MOST_SECONDS):
                yield
        except (OSError, EOFError, Spinning) as error:
            self.fault(f"no answer: {error!r}")
            raise AssertionError(self.report()) from error
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            self.dearest = max(self.dearest, (process_time() - began, self._target))

    async def ask(self, line, message):
        async with self.sending(bytes(message)):
            answer = await line.ask(message)
        self.outcomes[answer.status] += 1
        if answer.status >= 500:
            self.fault(f"status {answer.status} from {message.path}", answer.body.decode())
        if answer.status >= 400:
            self.check_words(answer.body.decode())
        return answer

    def check_words(self, refusal):
        if found := _PYTHONS_WORDS.search(refusal):
            shown = refusal[max(found.start() - 200, 0) : found.end() + 200]
            self.fault(f"an exception's own words ({found[0]}) from {self._target.partition(',')[0]}", shown)

    def fault(self, kind, detail=""):
        """Only the first of a kind is kept."""
        shown = _REPEATS.sub(lambda run: b"<%b x %d>" % (run[1], len(run[0]) // len(run[1])), self._input)
        self.faults.setdefault(kind, f"{self._target}: {shown[:_LONGEST_SHOWN]!r}\n{detail}")

    def hear(self, logger, level, event):
        """A structlog processor. The demo store has a thread of its own, and may fail as Magento may."""
        error = sys.exception() if event.get("exc_info") else None
        if threading.current_thread() is threading.main_thread():
            if error:
                last = traceback.extract_tb(error.__traceback__)[-1]
                trace = "".join(traceback.format_exception(error, limit=-8))
                self.fault(
                    f"{type(error).__name__} at {last.filename}:{last.lineno}", trace[-_LONGEST_SHOWN:]
                )
            elif level == "error":
                self.fault(event["event"], str(event))
        raise structlog.DropEvent

    def report(self):
        options = (
            f"--fuzz-seed {self.seed} --fuzz-count {self.count}"
            if self.is_long
            else f"the short form's seed, {self.seed}"
        )
        faults = (f"== {kind}\n{detail}" for kind, detail in self.faults.items())
        return "\n".join([f"{len(self.faults)} kinds of fault with {options}", *faults])

    def figures(self):
        outcomes = ", ".join(f"{name}: {count}" for name, count in self.outcomes.most_common())
        seconds, target = self.dearest
        return f"seed {self.seed}: {self.inputs} inputs ({outcomes}); most CPU {seconds:.2f} s, for {target}"


def interrupt(number, frame):
    raise Spinning(f"One input took {_MOST_CPU_SECONDS} s of CPU.")
