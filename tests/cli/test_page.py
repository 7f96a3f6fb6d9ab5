"""The page of `--html`, in Chromium."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from model_folders import normal, save
from program import convert, crosscast
from test_reports import HOSTILE

webdriver = pytest.importorskip("selenium.webdriver")
CSS = "css selector"


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not program or not driver:
        pytest.skip("Chromium and its driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in "headless", "no-sandbox", "disable-dev-shm-usage", "disable-background-networking":
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


@pytest.fixture(autouse=True)
def model(empty_folder):
    layers = {f"layers.{k}.up.weight": normal(8 + k, 32) * 10.0 ** (k - 3) for k in (10, 2, 1)}
    save("in.safetensors", {**layers, HOSTILE: np.array([1, 1.5, 4, 0], "f4")}, {HOSTILE: HOSTILE})


def show(browser, *arguments, status=0):
    crosscast(*arguments, "--html", "page.html", status=status)
    browser.get(Path("page.html").resolve().as_uri())
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def texts(browser, selector):
    return [each.get_property("textContent") for each in browser.find_elements(CSS, selector)]


def test_the_table_starts_worst_first_and_can_be_sorted_and_searched(browser):
    def layers():
        return [
            name.split(".")[1] for name in texts(browser, "td.name") if name.startswith("layers")
        ]

    show(browser, "inspect", "in.safetensors", "--dtype", "f16")
    assert (
        texts(browser, "tr.bad td.name") == ["layers.10.up.weight"] == texts(browser, "td.name")[:1]
    )
    name = browser.find_element("xpath", "//button[.='Name']")
    name.click()
    assert layers() == ["1", "2", "10"]
    browser.find_element("xpath", "//button[.='Largest']").click()
    assert layers() == ["10", "2", "1"]
    browser.find_element(CSS, "#filter").send_keys("s.1")
    assert layers() == ["10", "1"]


def test_the_charts_have_the_layers_and_a_tensors_magnitudes(browser):
    show(browser, "inspect", "in.safetensors", "--dtype", "f16")
    layers = [hint.split(":")[0] for hint in texts(browser, "#layers title")]
    assert layers == ["layers.1", "layers.2", "layers.10", "the other tensors"]
    assert browser.find_elements(CSS, "#magnitudes .outside[height='2'], #magnitudes .range")
    browser.find_elements(CSS, "td.name")[-1].click()
    filled = [hint for hint in texts(browser, "#magnitudes title") if ": 0 " not in hint]
    assert filled == ["From 2^0 to 2^1: 2 values", "From 2^2 to 2^3: 1 values"]
    assert (
        "the range of float16, from 5.96e-8 to 6.55e+4" in texts(browser, "#magnitudes-caption")[0]
    )


def test_names_and_metadata_stay_text(browser):
    convert("in.safetensors", "<b>.safetensors", "--quantize", "mxfp4")
    show(browser, "diff", "in.safetensors", "<b>.safetensors", status=1)
    assert browser.title == "in.safetensors beside <b>.safetensors"
    assert len(texts(browser, "tr.bad")) == 3
    show(browser, "inspect", "in.safetensors")
    assert browser.find_elements(CSS, "img, b") == []
    assert texts(browser, "dt, dd") == [HOSTILE, HOSTILE]
    assert texts(browser, "td.name")[-1] == r"\x1b[2J\u202e" + HOSTILE[5:]
    assert not browser.find_element(CSS, "#layers-section").is_displayed()
