import json
import os
import shlex
import shutil

import pytest
from program import crosscast

PLUGIN = os.environ["CROSSCAST_FAULTY_PLUGIN"]
VALUES = "values/float32/float16/checked"
ENTRY = "entry/float32/float16/checked/host/host/strided"
ITS_CASES = ["--only", "*/float32/float16/checked", "--only", "stream"]


def conform(fault, *arguments, status):
    return crosscast(
        "conform", "--plugin", PLUGIN, "--option", f"fault={fault}", *arguments, status=status
    )


def report(fault, *arguments, status):
    return json.loads(conform(fault, *arguments, "--json", status=status).stdout)


def test_a_sound_plugin_passes_and_the_summary_tells_native_from_staged():
    assert report("none", *ITS_CASES, status=0)["conforms"]
    lines = conform("is_late", "--only", "stream", status=0).stdout.splitlines()
    assert lines[0].split() == ["native", "staged", "unsupported", "failed"]
    assert lines[1].split() == ["stream", "3", "2", "0", "0"]
    assert lines[-1] == "faulty:0 (Late) passed 5 of 5 cases."


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("truncates", "became"),
        ("misses_range_check", "does not fit, but the copy succeeded"),
        ("writes_past_end", "a write fell outside the destination"),
        ("ignores_offset", "from byte"),
        ("ignores_stride_sign", "byte strides"),
        ("signals_early", "the work is done after a wait for an event"),
        ("crashes", "the process crashed: Segmentation fault"),
    ],
)
def test_a_broken_plugin_is_caught_and_the_command_given_repeats_it(fault, reason):
    cases = report(fault, *ITS_CASES, "--jobs", "2", status=1)["cases"]
    failure = next(case for case in cases if reason in case.get("reason", ""))
    assert failure["outcome"] == "failed"

    again = crosscast(*shlex.split(failure["repeat"])[1:], status=1).stdout
    assert f"failed: {failure['name']}\n  {failure['reason']}\n" in again
    assert "passed 0 of 1 cases" in again


def test_the_suite_goes_on_after_a_crash_but_not_for_ever():
    cases = report("crashes", "--only", "values/float32/float16", status=1)["cases"]
    assert sorted(case["outcome"] for case in cases) == ["failed", "native", "native", "native"]
    counts = report("crashes", *ITS_CASES, status=1)["counts"]
    assert counts["failed"] == 3
    assert counts["not_run"] > 0


def test_a_hang_is_a_failure():
    only = ["--only", VALUES]
    assert "gave no answer for 1 s" in conform("hangs", *only, "--timeout", "1", status=1).stdout


def test_what_keeps_the_suite_from_running_is_an_error():
    assert (
        "while it opened the device, the process crashed"
        in conform("crashes_at_once", status=2).stderr
    )
    assert (
        "while it opened the device, the process gave no answer for 1 s"
        in conform("hangs_at_once", "--timeout", "1", status=2).stderr
    )
    assert "no case is selected" in conform("none", "--only", "nothing", status=2).stderr
    assert "absent.so" in crosscast("conform", "--plugin", "absent.so", status=2).stderr
    assert "--plugin FILE or --device DEV" in crosscast("conform", status=2).stderr


def test_entries_that_no_case_reached_are_listed():
    assert report("none", "--only", "entry", status=0)["entries"] == {
        "registered": 1,
        "unreached": [],
    }
    assert report("none", "--only", VALUES, status=0)["entries"]["unreached"] == [
        {"name": ENTRY, "reason": "its case was not selected"}
    ]
    assert (
        "Reached 0 of the 1 entries that faulty registered. Not reached:\n"
        f"  {ENTRY}: it declined every copy\n"
    ) in conform("declines", "--only", "entry", status=2).stdout


def test_named_kernels_are_listed_as_not_tested():
    assert report("none", "--only", "entry", status=0)["untested_kernels"] == []
    arguments = ["has_only_kernels", "--only", VALUES]
    assert report(*arguments, status=2)["untested_kernels"] == ["faulty.decline"]
    assert (
        "not tested, since the suite cannot know what they compute:\n  faulty.decline\n\n"
        in conform(*arguments, status=2).stdout
    )


@pytest.mark.parametrize(
    ("fault", "cases", "advice"),
    [
        ("none", "values/int8/bool", "select more, such as --only entry"),
        ("declines", "entry", "the report says why each entry was not reached"),
        ("has_only_kernels", "values/int8/bool", "give them tests of your own"),
    ],
)
def test_a_run_that_tests_nothing_of_the_plugin_does_not_succeed(fault, cases, advice):
    result = conform(fault, "--only", cases, "--json", status=2)
    assert "nothing of the backend faulty was tested" in result.stderr
    assert advice in result.stderr
    assert not json.loads(result.stdout)["conforms"]


def test_a_plugins_file_may_have_capitals_in_its_name():
    plugin = shutil.copy(PLUGIN, "libcrosscast_Acme.so")
    assert (
        "Reached 1 of the 1" in crosscast("conform", "--plugin", plugin, "--only", "entry").stdout
    )


def test_the_list_has_a_plugins_entries_if_it_loads():
    assert conform("none", "--list", "--only", "entry", status=0).stdout == f"{ENTRY}\n"
    assert ENTRY not in conform("none", "--list", "--skip", "entry/float32", status=0).stdout
    result = conform("crashes_at_once", "--list", status=0)
    assert VALUES in result.stdout
    assert "the list lacks the groups entry and dtype" in result.stderr


def test_a_device_is_named_and_cases_are_listed():
    names = crosscast("conform", "--list", "--only", "fill", "--skip", "*/bool").stdout.split()
    done = crosscast("conform", "--device", "cpu", "--only", "fill", "--skip", "*/bool", "--json")
    assert names
    assert [case["name"] for case in json.loads(done.stdout)["cases"]] == names


def test_a_dtype_without_entries_is_listed_as_not_tested():
    assert report("none", "--only", "entry", status=0)["untested_dtypes"] == []
    arguments = "has_idle_dtype", "--only", "dtype"
    assert report(*arguments, status=2)["untested_dtypes"] == ["faulty.idle"]
    assert "to and from their carriers:\n  faulty.idle\n" in conform(*arguments, status=2).stdout


def test_a_pattern_that_matches_no_case_gets_a_warning():
    result = conform("none", "--only", VALUES, "--only", "strem", "--skip", "entri", status=0)
    assert [line.split('"')[1] for line in result.stderr.splitlines()] == ["strem", "entri"]
    assert "\n  1 whose cases were not selected\n" in result.stdout


def test_a_plugin_may_have_a_version_after_its_name_but_may_not_be_a_folder():
    shutil.copy(PLUGIN, "libcrosscast_Faulty.so.1")
    result = crosscast("conform", "--plugin", "libcrosscast_Faulty.so.1", "--only", "entry")
    assert "entries that faulty registered" in result.stdout
    assert "it is a folder" in crosscast("conform", "--plugin", ".", status=2).stderr


def test_a_seed_may_be_negative_or_hexadecimal():
    for seed in "-1", "0x10":
        assert report("none", f"--seed={seed}", "--only", VALUES, status=0)["conforms"]
