"""Ctrl-C, fork, and a process that can start no thread. Each runs in an interpreter of its own."""

import pytest

# None of these would end within the test's time limit.
ENDLESS = {
    "sum": "xc.sum(xc.sin(huge))",
    "plan": "xc.ExpressionPlan([(xc.empty(1 << 20), spin(xc.element_index()))]).run()",
    "one block": "xc.evaluate(crawl(xc.zeros(1000)))",
    "uneven": "xc.evaluate(crawl_if(xc.element_index() + xc.zeros(1 << 16) >= 1 << 15))",
    "for_each": "xc.for_each(spin(huge))",
    "scan": "xc.inclusive_scan(xc.zeros(1 << 20), slow_add)",
    "reduce": "xc.reduce(xc.zeros(1 << 20), slow_add)",
    "sort": "xc.sort(xc.zeros(1 << 20), slow_less)",
}

PROLOGUE = """
import os, signal, threading, numpy as np, crosscast as xc
body = "for (int k = 0; k < 200000; ++k) x = x * 0.5f + y;"
spin = xc.function("float spin(float x) { float y = 1; %s return x; }" % body)
crawl = xc.function("float crawl(float x) { for (int k = 0; k < 999; ++k) x = spin(x); return x; }",
                    [spin])
crawl_if = xc.function("float f(bool b) { float x = 0; for (int k = 0; k < 15 * b; ++k)"
                       "x = spin(x); return x; }", [spin])
slow_add = xc.function("float add(float x, float y) { %s return x; }" % body)
slow_less = xc.function("bool less(float x, float y) { %s return x < y; }" % body)
huge = xc.zeros(1 << 10).broadcast_to((1 << 32, 1 << 10))
def signal_soon(number): threading.Timer(0.3, os.kill, (os.getpid(), number)).start()
"""


@pytest.mark.parametrize("work", ENDLESS)
def test_ctrl_c_stops_a_computation(python, work):
    python(f"""{PROLOGUE}
xc.evaluate(spin([1])), xc.evaluate(crawl([1])), xc.evaluate(crawl_if([0]))
xc.evaluate(slow_add([1], 1)), xc.evaluate(slow_less([1], 1))
signal_soon(signal.SIGINT)
try:
    {ENDLESS[work]}
except KeyboardInterrupt:
    assert xc.sum(xc.full(1 << 22, 1, "int8")) == 1 << 22
else:
    raise AssertionError
""")


def test_ctrl_c_stops_a_compiler(python, tmp_path):
    compiler = tmp_path / "compiler"
    compiler.write_text("#!/bin/sh\nkill -INT $PPID\nexec sleep 1000\n")
    compiler.chmod(0o755)
    python(f"""
import crosscast as xc
xc.configure({{"backends": [{{"name": "cpu", "options": {{"compiler": "{compiler}"}}}}]}})
try:
    xc.evaluate(xc.function("int f(int x) {{ return x; }}")([1]))
except KeyboardInterrupt:
    pass
else:
    raise AssertionError
""")


def test_a_handler_that_does_not_raise_runs_meanwhile_and_the_work_goes_on(python):
    python(f"""{PROLOGUE}
flag = np.zeros(1, np.int32)
wait = xc.function("int wait(float x, int* flag) {{ float y = 1; if (atomic_add(flag, 0) == 0)"
                   "{{ %s }} return x < 3; }}" % body)
xc.sum(wait([1], flag))
signal.signal(signal.SIGUSR1, lambda *_: xc.copy(1, flag))
signal_soon(signal.SIGUSR1)
assert xc.sum(wait(xc.zeros(1 << 22), flag)) == 1 << 22
""")


def test_a_handler_may_call_the_function_that_is_being_compiled(python, tmp_path):
    compiler = tmp_path / "compiler"
    compiler.write_text(f"""#!/bin/sh
if mkdir {tmp_path}/waiting 2>/dev/null; then
  kill -USR1 $PPID
  while [ ! -e {tmp_path}/handled ]; do sleep 0.01; done
fi
exec c++ "$@"
""")
    compiler.chmod(0o755)
    python(f"""
import pathlib, signal, crosscast as xc
options = {{"compiler": "{compiler}", "cache_dir": "{tmp_path}/cache"}}
xc.configure({{"backends": [{{"name": "cpu", "options": options}}]}})
work = lambda f=xc.function("int f(int x) {{ return x + 1; }}"): xc.sum(f([1, 2]))
handled = pathlib.Path("{tmp_path}/handled")
signal.signal(signal.SIGUSR1, lambda *_: handled.write_text(str(work())))
assert work() == 5 and handled.read_text() == "5"
""")


def test_handlers_and_other_threads_may_use_a_device_that_is_being_written(python, toy):
    python(f"""
import os, signal, threading, numpy as np, crosscast as xc
xc.configure({{"backends": [{{"name": "toy", "path": os.environ["CROSSCAST_TOY_PLUGIN"]}}]}})
wide, small = xc.zeros(1 << 26, "int8", "{toy}"), xc.zeros(4, "int8", "{toy}")
def plan():
    while True:
        xc.ExpressionPlan([(small, small + 1)])
threading.Thread(target=plan, daemon=True).start()
def handle(*_):
    small[::2] = 1
    signal.setitimer(signal.ITIMER_REAL, 0.02)
signal.signal(signal.SIGALRM, handle)
handle()
for _ in range(4):
    xc.copy(np.ones(1 << 25, np.float32), wide[::2])
signal.signal(signal.SIGALRM, signal.SIG_IGN)
assert xc.sum(wide) == 1 << 25
""")


def test_a_child_runs_the_function_that_another_thread_was_compiling(python, tmp_path):
    """The parent's compiler does not start until the child has ended."""
    compiler = tmp_path / "compiler"
    compiler.write_text(f"""#!/bin/sh
if [ "$1" != -v ] && mkdir {tmp_path}/waiting 2>/dev/null; then
  while [ -d {tmp_path}/waiting ]; do sleep 0.01; done
fi
exec c++ "$@"
""")
    compiler.chmod(0o755)
    python(f"""
import os, signal, threading, time, warnings, crosscast as xc
warnings.simplefilter("ignore", DeprecationWarning)
options = {{"compiler": "{compiler}", "cache_dir": "{tmp_path}/cache"}}
xc.configure({{"backends": [{{"name": "cpu", "options": options}}]}})
work = lambda f=xc.function("int f(int x) {{ return x + 1; }}"): xc.sum(f([1, 2]))
other = threading.Thread(target=work)
other.start()
while not os.path.isdir("{tmp_path}/waiting"):
    time.sleep(0.01)
if (child := os.fork()) == 0:
    signal.alarm(100)
    os._exit(work())
status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
os.rmdir("{tmp_path}/waiting")
other.join()
assert status == 5
""")


@pytest.mark.parametrize("options", [{}, {"threads": 2}])
def test_with_no_room_for_a_thread_the_callers_does_the_work(python, tmp_path, options):
    python(f"""
import os, resource, numpy as np, crosscast as xc
os.chdir("{tmp_path}")
xc.configure({{"backends": [{{"name": "cpu", "options": {options}}}]}})
source, out = np.ones(1 << 22, np.float32), np.zeros(1 << 22, np.int8)
np.save("in.npy", source)
xc.copy(source[:4], out[:4])
threads = len(os.listdir("/proc/self/task"))
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (3 << 20), resource.RLIM_INFINITY))

xc.copy(source, out)
assert xc.sum(out) == out.size
assert xc.convert_file("in.npy", "out.npy", "float16").converted == 1
assert len(os.listdir("/proc/self/task")) == threads
""")
