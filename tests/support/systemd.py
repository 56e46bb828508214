"""Hands listeners to a program as a socket unit does."""

import sys

# What systemd does between its fork and its exec.
HAND_OVER = """
import fcntl, os, sys
copies = [fcntl.fcntl(int(fd), fcntl.F_DUPFD_CLOEXEC, 100) for fd in sys.argv[1].split()]
for fd in sys.argv[1].split():
    os.close(int(fd))
for target, copy in enumerate(copies, 3):
    os.dup2(copy, target)
os.environ.update(LISTEN_PID=str(os.getpid()), LISTEN_FDS=str(len(copies)))
os.execv(sys.argv[2], sys.argv[2:])
"""


def handing_over(names, *listeners):
    descriptors = [listener.fileno() for listener in listeners]
    wrapper = [sys.executable, "-c", HAND_OVER, " ".join(map(str, descriptors))]
    return {"wrapper": wrapper, "pass_fds": descriptors, "env": {"LISTEN_FDNAMES": names}}
