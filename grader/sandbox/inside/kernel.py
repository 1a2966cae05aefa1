"""Asks the Linux kernel to confine this process. A step that fails raises OSError."""

from __future__ import annotations

import ctypes
import os
import resource
import stat
import struct
import sys

from grader.sandbox.inside import seccomp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_libc = ctypes.CDLL(None, use_errno=True)
_prctl, _syscall = _libc.prctl, _libc.syscall
_prctl.argtypes = [ctypes.c_int, *[ctypes.c_void_p] * 4]
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 1, 22, 38, 2
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_READ_FILE, _READ_DIR = 1 << 2, 1 << 3
_RIGHTS_IN_ABI = {1: 13, 2: 14, 3: 15, 4: 15}  # how many file rights each Landlock ABI knows; later: 16


def _must(outcome: int, step: str) -> int:
    if outcome < 0:
        raise OSError(ctypes.get_errno(), f"{step}: {os.strerror(ctypes.get_errno())}")
    return outcome


class Filter:
    """A seccomp program, made ready once so that installing it is a single call."""

    def __init__(self, program: bytes) -> None:
        self._steps = ctypes.create_string_buffer(program)
        self._header = struct.pack("HP", len(program) // 8, ctypes.addressof(self._steps))

    def install(self) -> None:
        _must(_prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, self._header, 0, 0), "seccomp")


def confine(readable: list[str], may_set_flags: bool = False) -> int:
    """Give up privileges, files outside `readable` and most system calls. Returns the Landlock ABI, or 0."""
    _must(_prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "no_new_privs")
    # A core limit of 1 also stops a dump that is piped to a program; 0 does not.
    core = 0 if resource.getrlimit(resource.RLIMIT_CORE)[1] == 0 else 1
    resource.setrlimit(resource.RLIMIT_CORE, (core, core))
    abi = max(0, int(_syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)))
    if abi:
        _landlock(abi, readable)
    else:
        _audit_reads(readable)
    limit(resource.RLIMIT_NOFILE, 64)
    no_capabilities = bytes(24)
    _must(_libc.capset(ctypes.create_string_buffer(struct.pack("Ii", 0x20080522, 0)), no_capabilities), "capset")
    Filter(seccomp.allow_list(may_set_flags)).install()
    return abi


def limit(kind: int, amount: int) -> None:
    try:
        resource.setrlimit(kind, (amount, amount))
    except ValueError:
        # The hard limit is lower already, so that one holds.
        resource.setrlimit(kind, (resource.getrlimit(kind)[1],) * 2)


def die_with(parent: int) -> None:
    _must(_prctl(_PR_SET_PDEATHSIG, 9, 0, 0, 0), "parent-death signal")
    if os.getppid() != parent:
        os._exit(0)


def _landlock(abi: int, readable: list[str]) -> None:
    handled = struct.pack("Q", (1 << _RIGHTS_IN_ABI.get(abi, 16)) - 1)
    ruleset = _must(_syscall(_CREATE_RULESET, handled, ctypes.c_size_t(8), 0), "Landlock")
    for path in readable:
        try:
            fd = os.open(path, os.O_PATH)
        except OSError:
            continue
        rights = _READ_FILE | (_READ_DIR if stat.S_ISDIR(os.fstat(fd).st_mode) else 0)
        _must(_syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, fd), 0), "Landlock")
        os.close(fd)
    _must(_syscall(_RESTRICT_SELF, ruleset, 0), "Landlock")
    os.close(ruleset)


def _audit_reads(readable: list[str]) -> None:
    """Without Landlock, keep imports to the same files.

    This only has to steer library code: a fork loses every way to open a file before the student's runs.
    """
    roots = tuple(path + "/" for path in readable)

    def check(event: str, details: tuple[Any, ...]) -> None:
        if event in ("open", "os.listdir", "os.scandir") and not isinstance(details[0], int):
            path = os.path.abspath(os.fsdecode(details[0] or "."))
            if not (path + "/").startswith(roots):
                raise PermissionError(13, "Permission denied", path)

    sys.addaudithook(check)
