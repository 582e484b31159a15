"""What a call costs, and a command with all its processes."""

import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count

import psutil


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def peak_mib() -> int:
    """Of this process, so far."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def measure(command: Sequence[object]) -> dict[str, float]:
    """Memory is looked at ten times a second, and so is the processor time of each process."""
    started, cpu, total, largest = time.monotonic(), dict[int, float](), 0, 0
    with tempfile.TemporaryFile() as output:
        root = psutil.Popen(list(map(str, command)), stdout=output)
        looks, processes = count(), [root]
        while root.poll() is None:
            sizes = [0]
            with suppress(psutil.Error):
                if next(looks) % 20 == 0:  # finding them is slow
                    processes = [root, *root.children(recursive=True)]
                for process in processes:
                    sizes.append(process.memory_info().rss)
                    cpu[process.pid] = sum(process.cpu_times()[:2])
            total, largest = max(total, sum(sizes)), max(largest, *sizes)
            time.sleep(0.1)
        if root.returncode:
            raise subprocess.CalledProcessError(root.returncode, root.args)
        output.seek(0)
        return {
            "lines": sum(1 for _ in output),
            "seconds": round(time.monotonic() - started, 1),
            "cpu_seconds": round(sum(cpu.values()), 1),
            "peak_mib": total >> 20,
            "largest_process_mib": largest >> 20,
        }
