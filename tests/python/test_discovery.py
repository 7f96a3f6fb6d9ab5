"""Plugins that distributions offer through the entry-point group crosscast.plugins."""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import crosscast as xc
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/python_plugin"
#: It spares the tests the start of real drivers.
NO_DRIVERS = {"OCL_ICD_VENDORS": "/nonexistent", "CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder on the path of this interpreter, and of those that it starts."""
    folder = tmp_path / "site"
    folder.mkdir()
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    yield folder
    for name in [name for name in sys.modules if name.startswith("acme")]:
        del sys.modules[name]


def distribute(site, name, *entry_points, code="", plugins=()):
    """A distribution with one package, as pip leaves it."""
    (site / name).mkdir()
    (site / name / "__init__.py").write_text(code)
    for file_name, source in dict(plugins).items():
        shutil.copy(source, site / name / file_name)
    (site / f"{name}-1.0.dist-info").mkdir()
    lines = ["[console_scripts]", "a = b:c", "[crosscast.plugins]", *entry_points, "[z]", "d = e"]
    (site / f"{name}-1.0.dist-info/entry_points.txt").write_text("\n".join(lines))


@pytest.fixture
def acme(site, abacus_plugin):
    plugins = {"libcrosscast_acme.so": abacus_plugin}
    distribute(site, "acme", "acme = acme", code="raise SystemExit('imported')", plugins=plugins)


def has_device(name):
    try:
        return xc.empty(1, device=name).device == f"{name}:0"
    except xc.BackendError:
        return False


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "crosscast", *arguments],
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | NO_DRIVERS,
    )


def test_pip_install_makes_the_device_appear(site, tmp_path, python):
    if not (find_spec("scikit_build_core") and find_spec("pip") and shutil.which("cmake")):
        pytest.skip("building the example needs pip, scikit-build-core and cmake")
    prefix = Path(xc.__file__).parent  # An installed package has the SDK inside it.
    if build := os.environ.get("CROSSCAST_BUILD_DIR"):
        prefix = tmp_path / "prefix"
        subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True)
    assert "abacus" not in command("devices").stdout

    source = shutil.copytree(EXAMPLE, tmp_path / "example")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", site, source],
        check=True,
        env=os.environ | {"CMAKE_PREFIX_PATH": str(prefix), "PIP_DISABLE_PIP_VERSION_CHECK": "1"},
    )

    assert python("import crosscast as xc; print(xc.Kernel('abacus.scale', 'abacus').name)")
    listing = command("devices").stdout
    assert "abacus:0" in listing
    assert "kernel abacus.scale" in listing
    route = command("explain", "--from", "abacus:bf16", "--to", "abacus:bf16").stdout
    assert route.endswith("direct\n  1. abacus copies the bytes of bfloat16 on abacus:0\n")


def test_host_work_imports_nothing_slow_and_loads_no_plugin(acme, python):
    python(
        "import sys\n"
        "before = set(sys.modules)\n"
        "import crosscast as xc\n"
        "xc.empty(4).to('int8', mode='saturate')\n"
        "slow = {'importlib.metadata', 'logging', 'pathlib', 'acme'}\n"
        "assert not slow & (set(sys.modules) - before)\n"
        "assert 'acme' not in open('/proc/self/maps').read()\n"
        "assert xc.empty(4, device='acme').device == 'acme:0'\n"
    )


@pytest.mark.parametrize("value", ["acme:FILE", "acme : Finder.find [extra]"])
def test_an_object_may_give_the_path(site, abacus_plugin, value):
    code = f"FILE = {abacus_plugin!r}\nclass Finder: find = lambda: FILE"
    distribute(site, "acme", f"Beads = {value}", code=code)
    xc.configure()
    assert has_device("beads")


def test_its_module_may_use_crosscast_while_it_is_imported(site, abacus_plugin, python):
    code = (
        "import crosscast as xc\n"
        "TABLE = xc.empty(4)\n"
        "xc.copy(xc.empty(4), TABLE)\n"
        f"FILE = {abacus_plugin!r}\n"
    )
    distribute(site, "acme", "acme = acme:FILE", code=code)
    python("import crosscast as xc; assert xc.empty(4, device='acme').device == 'acme:0'")


def test_the_environment_turns_it_off(acme, monkeypatch):
    monkeypatch.setenv("CROSSCAST_DISCOVERY", "off")
    xc.configure()
    assert not has_device("acme")
    assert "acme" not in command("devices").stdout


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"default_device": "acme"}, True),
        ({"backends": []}, False),
        ({"backends": [{"name": "ACME", "required": True}]}, True),
        ({"backends": [{"name": "acme", "enabled": False}]}, False),
        ({"backends": [{"name": "acme", "path": "/absent.so"}]}, False),
    ],
)
def test_a_configs_list_is_still_the_whole_list(acme, tmp_path, config, expected):
    file = tmp_path / "config.json"
    file.write_text(json.dumps(config))
    xc.configure(file)
    assert has_device("acme") == expected
    assert ("acme:0" in command("devices", "--config", file).stdout) == expected


def test_one_that_is_not_wanted_runs_no_code(site, caplog):
    distribute(site, "acme", "acme = acme:path", "cpu = acme:path", code="1 / 0")
    xc.configure({"backends": [{"name": "cpu"}]})
    assert caplog.messages == []
    assert xc.devices() == ["cpu"]


@pytest.mark.parametrize(
    ("entry_point", "code", "reason"),
    [
        ("bad = acme_absent", "", "no package named 'acme_absent'"),
        ("bad = acme_bad", "", "acme_bad/libcrosscast_bad.so"),
        ("bad = acme_bad:path", "1 / 0", "ZeroDivisionError"),
        ("bad = acme_bad:path", "raise SystemExit(3)", "SystemExit"),
        ("bad = acme_bad:path", "path = 7", "must give an absolute path, not 7"),
        ("bad", "", "plugin bad of acme_bad"),
        ("b.d = acme_bad:path", "path = __file__", "cannot name a backend"),
        ("acme = acme_bad:path", "", "acme has a plugin of that name already"),
    ],
)
def test_a_broken_one_is_a_warning(acme, site, caplog, entry_point, code, reason):
    distribute(site, "acme_bad", entry_point, code=code)
    xc.configure()
    assert has_device("acme")
    (record,) = caplog.records
    assert (record.name, record.levelname) == ("crosscast", "WARNING")
    assert reason in record.message

    result = command("devices")
    assert "acme:0" in result.stdout
    assert reason in result.stderr


def test_a_library_that_does_not_load_is_a_warning_once(acme, site, caplog):
    distribute(site, "acme_bad", "bad = acme_bad", plugins={"libcrosscast_bad.so": __file__})
    xc.configure({"backends": [{"name": "bad"}, {"name": "acme"}]})
    assert xc.devices() == xc.devices() == ["cpu", "acme:0"]
    (message,) = caplog.messages
    assert "bad did not start" in message
    assert xc.backend_failures().keys() == {"bad"}
