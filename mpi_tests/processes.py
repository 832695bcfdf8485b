"""Watching and signalling a run that a test has started."""

import os
import signal
import struct
import subprocess
import time
from pathlib import Path
from typing import Callable

SNAPSHOT = 2**64 - 1  # in place of a batch's number


def descendants(pid: int) -> list[int]:
    try:
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return []
    children = [int(child) for text in lists for child in text.split()]
    return children + [further for child in children for further in descendants(child)]


def rank_pids(launcher: int) -> dict[int, int]:
    """The process of each rank that this launcher has started so far."""
    found = {}
    for pid in descendants(launcher):
        try:
            variables = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
        except OSError:
            continue
        for variable in variables:
            if variable.startswith((b"OMPI_COMM_WORLD_RANK=", b"PMI_RANK=")):
                found[int(variable.split(b"=")[1])] = pid
    return found


def send(pid: int, number: int) -> bool:
    """Whether the process was still there."""
    try:
        os.kill(pid, number)
    except ProcessLookupError:
        return False
    return True


def catches(pid: int, number: int) -> bool:
    """Whether the process has installed a handler for the signal."""
    mask = Path(f"/proc/{pid}/status").read_text().partition("SigCgt:")[2].split()[0]
    return bool(int(mask, 16) >> number - 1 & 1)


def wait_until(condition: Callable[[], object], process: "subprocess.Popen[str]") -> None:
    """Also returns if the process ends first."""
    while process.poll() is None and not condition():
        time.sleep(0.001)


def outlive_ranks(launcher: "subprocess.Popen[str]", seconds: float) -> None:
    """Waits until no rank is running, and ends the launcher. After a rank is killed, Open MPI 4's sometimes
    deadlocks with all its ranks dead, and then ignores SIGTERM."""
    deadline = time.monotonic() + seconds
    wait_until(lambda: not rank_pids(launcher.pid) or time.monotonic() > deadline, launcher)
    left = rank_pids(launcher.pid)
    try:
        launcher.communicate(timeout=3)
    except subprocess.TimeoutExpired:
        for pid in (*left.values(), launcher.pid):
            send(pid, signal.SIGKILL)
        launcher.communicate()
    assert not left, f"ranks {sorted(left)} were still running after {seconds} s"


def checkpoint_of(out: Path) -> Path:
    return out.with_name(out.name + ".unfinished") / "checkpoint"


def saved_records(out: Path) -> list[int]:
    """The batch of each whole record in the checkpoint, less the first, which describes the run."""
    try:
        data = checkpoint_of(out).read_bytes()
    except FileNotFoundError:
        return []
    offset, batches = len(b"hopfit checkpoint 1\n"), []
    while offset + 32 <= len(data):
        _, batch, size, _ = struct.unpack_from("<4Q", data, offset)
        offset += 32 + size
        if offset <= len(data):
            batches.append(batch)
    return batches[1:]


def saved_snapshots(out: Path) -> int:
    return saved_records(out).count(SNAPSHOT)


def saved_batches(out: Path) -> int:
    return sum(batch != SNAPSHOT for batch in saved_records(out))
