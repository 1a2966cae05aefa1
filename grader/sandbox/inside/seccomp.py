"""The system-call filters, as classic BPF programs.

The template lives under an allow-list. Each fork adds a second, short filter that takes away the few
calls that only the template needs. A refused call fails with EPERM, which Python reports as an ordinary
exception.
"""

from __future__ import annotations

import os
import struct

CHANNEL = 3  # the descriptor on which a fork talks to the judge

# name: (x86-64, arm64); None where an architecture has no such call.
NUMBERS: dict[str, tuple[int | None, int | None]] = {
    "read": (0, 63), "write": (1, 64), "close": (3, 57), "stat": (4, None), "fstat": (5, 80),
    "lstat": (6, None), "lseek": (8, 62), "mmap": (9, 222), "mprotect": (10, 226), "munmap": (11, 215),
    "brk": (12, 214), "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139),
    "ioctl": (16, 29), "pread64": (17, 67), "readv": (19, 65), "writev": (20, 66), "sched_yield": (24, 124),
    "mremap": (25, 216), "madvise": (28, 233), "dup2": (33, None), "nanosleep": (35, 101),
    "getitimer": (36, 102), "alarm": (37, None), "setitimer": (38, 103), "getpid": (39, 172),
    "recvmsg": (47, 212), "clone": (56, 220), "exit": (60, 93), "wait4": (61, 260), "kill": (62, 129),
    "uname": (63, 160), "fcntl": (72, 25), "getcwd": (79, 17), "gettimeofday": (96, 169),
    "getrusage": (98, 165), "times": (100, 153), "getuid": (102, 174), "getgid": (104, 176),
    "geteuid": (107, 175), "getegid": (108, 177), "getppid": (110, 173), "sigaltstack": (131, 132),
    "prctl": (157, 167), "setrlimit": (160, 164), "gettid": (186, 178), "time": (201, None),
    "futex": (202, 98), "sched_getaffinity": (204, 123), "getdents64": (217, 61),
    "restart_syscall": (219, 128), "clock_gettime": (228, 113), "clock_getres": (229, 114),
    "clock_nanosleep": (230, 115), "exit_group": (231, 94), "openat": (257, 56), "open": (2, None),
    "newfstatat": (262, 79), "set_robust_list": (273, 99), "dup3": (292, 24), "prlimit64": (302, 261),
    "getrandom": (318, 278),
}  # fmt: skip
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # column above, AUDIT_ARCH value

_TEMPLATE_ONLY = ["clone", "kill", "wait4", "recvmsg", "prctl", "prlimit64", "setrlimit", "dup2", "dup3"]
_BY_PATH = ["open", "openat", "stat", "lstat", "newfstatat"]

_LOAD, _JUMP_EQUAL, _JUMP_BITS, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _EPERM, _KILL = 0x7FFF0000, 0x00050001, 0x80000000
_FIOCLEX, _F_GETFD, _F_SETFD, _F_GETFL, _F_SETFL = 0x5451, 1, 2, 3, 4
_MADV_DONTNEED, _MADV_FREE = 4, 8
_NOT_READ_ONLY = 0o1 | 0o2 | 0o100 | 0o1000 | 0o10000000  # O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_PATH


def _step(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


def _argument(index: int) -> bytes:
    """Load the low half of an argument, which is all that the kernel reads of those tested here."""
    return _step(_LOAD, 16 + 8 * index)


def _one_of(index: int, values: list[int], then: int = _ALLOW, otherwise: int = _EPERM) -> bytes:
    tests = [_step(_JUMP_EQUAL, value, len(values) - n) for n, value in enumerate(values)]
    return _argument(index) + b"".join(tests) + _step(_RETURN, otherwise) + _step(_RETURN, then)


def _read_only(index: int) -> bytes:
    test = _step(_JUMP_BITS, _NOT_READ_ONLY, 1)
    return _argument(index) + test + _step(_RETURN, _ALLOW) + _step(_RETURN, _EPERM)


def _program(rules: dict[str, bytes], default: int) -> bytes:
    column, architecture = ARCHITECTURES[os.uname().machine]
    # Another ABI on the same machine numbers its calls differently.
    steps = [_step(_LOAD, 4), _step(_JUMP_EQUAL, architecture, 1), _step(_RETURN, _KILL), _step(_LOAD, 0)]
    for name, rule in rules.items():
        if (number := NUMBERS[name][column]) is not None:
            steps += [_step(_JUMP_EQUAL, number, 0, len(rule) // 8), rule]
    return b"".join(steps) + _step(_RETURN, default)


def allow_list(may_set_flags: bool = False) -> bytes:
    # F_SETOWN and its ioctl twins are left out because they can aim a signal at another process.
    commands = [_F_GETFD, _F_SETFD, _F_GETFL] + [_F_SETFL] * may_set_flags
    rules = dict.fromkeys(NUMBERS, _step(_RETURN, _ALLOW))
    rules.update(
        open=_read_only(1),
        openat=_read_only(2),
        ioctl=_one_of(1, [_FIOCLEX]),
        fcntl=_one_of(1, commands),
        madvise=_one_of(2, [_MADV_DONTNEED, _MADV_FREE]),
    )
    return _program(rules, _EPERM)


def last_restrictions(files: bool) -> bytes:
    """The second filter. Without `files`, nothing can be reached by its path."""
    rules = dict.fromkeys(_TEMPLATE_ONLY + ([] if files else _BY_PATH), _step(_RETURN, _EPERM))
    # The channel stays open, so that its end always means that the process has ended.
    rules["close"] = _one_of(0, [CHANNEL], then=_EPERM, otherwise=_ALLOW)
    return _program(rules, _ALLOW)
