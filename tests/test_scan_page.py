"""The bill's page, in a real browser."""

import os
import shutil

import pytest
from msgspec.structs import replace
from selenium import webdriver
from selenium.webdriver.common.by import By

from mradvisor.report import bill_page
from tests.test_scan import HOSTILE, WASTEFUL, done, put, scan  # noqa: F401

BROWSER, DRIVER = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
pytestmark = pytest.mark.skipif(not (BROWSER and DRIVER), reason="needs chromium and chromedriver on PATH")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    for flag in [*FLAGS.split(), "--disable-component-update", *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as chrome:
        yield chrome


def show(browser, bill, folder, scheme="light"):
    (folder / "bill.html").write_text(bill_page.page(bill))
    browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    )
    browser.get((folder / "bill.html").as_uri())
    assert browser.get_log("browser") == []


def names(browser):
    return browser.execute_script(
        "return [...document.querySelectorAll('#jobs td button')].map(name => name.textContent)"
    )


def click(browser, text):
    browser.find_element(By.XPATH, f"//button[text()='{text}']").click()


@pytest.mark.parametrize(
    ("scheme", "background"), [("light", "rgba(255, 255, 255, 1)"), ("dark", "rgba(20, 23, 27, 1)")]
)
def test_five_jobs_are_charted_sorted_filtered_and_opened(browser, done, scheme, background):  # noqa: F811
    runs = {"name": "big", **WASTEFUL}, {"name": "b 10"}, {"name": "b 9", "error": "Error: Java heap space"}
    put(done, *runs, {"name": "a", "map_seconds": 500, "user": "web"}, {"name": HOSTILE})
    show(browser, scan(done), done, scheme)
    assert browser.find_element(By.TAG_NAME, "body").value_of_css_property("background-color") == background
    heights = [bar.size["height"] for bar in browser.find_elements(By.CSS_SELECTOR, "#days [title]")]
    assert (len(heights), heights[0] > heights[3] > heights[1] > heights[2]) == (5, True)
    assert names(browser)[:2] == ["big", "b 9"]
    click(browser, "Job")
    assert names(browser) == [HOSTILE, "a", "b 9", "b 10", "big"]
    click(browser, "GB-hours")
    assert names(browser)[:2] == ["big", "a"]
    browser.find_element(By.ID, "filter").send_keys("ETL failed-run")
    assert names(browser) == ["b 9"]
    click(browser, "b 9")
    assert "-Dmapreduce.map.memory.mb=2560" in browser.find_element(By.CLASS_NAME, "details").text


def test_of_5000_jobs_few_are_laid_out_and_all_can_be_found(browser, done):  # noqa: F811
    put(done, WASTEFUL)
    bill = scan(done)
    jobs = tuple(replace(bill.jobs[0], name=f"job-{number}", runs=number) for number in range(5000))
    show(browser, replace(bill, jobs=jobs), done)
    assert (len(names(browser)), browser.find_element(By.ID, "count").text) == (25, "25 of 5,000")
    click(browser, "Runs")
    click(browser, "Show more")
    assert (names(browser)[0], len(names(browser))) == ("job-4999", 225)
    browser.find_element(By.ID, "filter").send_keys("job-1234")
    assert names(browser) == ["job-1234"]
