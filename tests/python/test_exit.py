"""The process may end while daemon threads are anywhere inside a call."""

import subprocess
import sys

import crosscast as xc
import pytest

# The object that lingers gives up the lock while the interpreter finalizes, so that each thread
# gets to ask for it then.
SCRIPT = """
import sys, threading, time, numpy as np, crosscast as xc

class Lingers:
    def __del__(self, sleep=time.sleep):
        sleep(0.05)

class Slow(np.ndarray):
    def __del__(self):
        time.sleep(0.001)

def refused():
    try:
        xc.copy(300, xc.empty(1 << 13, "int8"))
    except xc.ConversionError:
        pass

def convert(progress):
    xc.convert_file(sys.argv[2] + "/a.npy", sys.argv[2] + "/b.npy", "float16", progress=progress)

def repeat(started):
    while True:
        {call}
        started.set()

a = xc.zeros(1 << 16, device=sys.argv[1])
np.save(sys.argv[2] + "/a.npy", np.zeros(1 << 16))
started = threading.Event()
threading.Thread(target=repeat, args=[started], daemon=True).start()
started.wait()
sys.modules["lingers"] = Lingers()
"""


def run(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    ("device", "call"),
    [
        ("cpu", "xc.sum(a)"),
        ("cpu", "a[...] = xc.sort(a.to()) + 1"),
        ("cpu", "refused()"),
        ("cpu", "xc.asarray(np.zeros(1).view(Slow))"),
        ("cpu", "convert(None)"),
        ("cpu", "convert(lambda done, total: time.sleep(0.01))"),
        ("opencl:0", "xc.sum(a)"),
    ],
)
def test_a_daemon_thread_may_be_in_any_call(device, call, tmp_path):
    if device != "cpu" and device not in xc.devices():
        pytest.skip("there is no OpenCL device")
    assert run(SCRIPT.format(call=call), device, tmp_path) == (0, "", "")


def test_a_call_that_never_ends_is_left_running_with_nothing_destroyed():
    script = """
import ctypes, sys, threading, time, numpy as np, crosscast as xc
libc = ctypes.CDLL(None)
libc.__cxa_atexit(libc.abort, None, None)  # It stands for a destructor in a driver.
flags = np.zeros(2, np.int32)
spin = xc.function('''void spin(int unused, int* flags) {
  atomic_xchg(flags, 1);
  while (atomic_add(flags + 1, 0) == 0) {}
}''')
threading.Thread(target=xc.for_each, args=[spin([0], flags)], daemon=True).start()
while flags[0] == 0:
    time.sleep(0.001)
print("done", end="")
sys.exit(3)
"""
    assert run(script) == (3, "done", "")
