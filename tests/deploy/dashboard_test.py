"""Drives the dashboard in Chromium. operations_test.cc sets up the federation, and then runs this."""

import subprocess
import urllib.error
import urllib.request

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

COLUMN = "<img src=x onerror=document.title=1>"


def covey(*arguments: str) -> str:
    return subprocess.run(["covey", *arguments], check=True, capture_output=True, text=True).stdout.strip()


def status_of(url: str, method: str) -> int:
    try:
        return int(urllib.request.urlopen(urllib.request.Request(url, method=method)).status)
    except urllib.error.HTTPError as refusal:
        return refusal.code


options = webdriver.ChromeOptions()
for argument in ("--headless", "--no-sandbox", "--disable-background-networking", "--disable-dev-shm-usage"):
    options.add_argument(argument)
options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")

with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as browser:

    def text() -> str:
        return str(browser.execute_script("return document.body.innerText"))

    def await_text(*wanted: str) -> None:
        WebDriverWait(browser, 60, 0.05).until(lambda _: all(part in text() for part in wanted), f"{wanted}")

    def count(selector: str) -> int:
        return int(browser.execute_script("return document.querySelectorAll(arguments[0]).length", selector))

    link = covey("dashboard")
    origin = link.split("#")[0]
    assert origin.startswith("http://127.0.0.1:")
    assert [status_of(origin + path, "GET") for path in ("overview.json", "fit.json?id=1")] == [401, 401]
    assert status_of(origin + "overview.json", "POST") == 405
    for stranger in (origin, origin + "#key=00"):
        browser.get(stranger)
        await_text("Run `covey dashboard`")

    browser.get(link)
    await_text("3 of 4 online", "<script>alert(1)</script>", COLUMN, "Converged in", "20 pulls", "from 3 devices")
    await_text("a, b, c: waiting for its owner's approval")
    assert "key" not in browser.current_url and browser.title == "Covey"
    assert count("body img, body script") == 0
    assert count("#fit .interval") == 3 and count("#fit polyline") == 1 and count("#bandits polyline") == 2
    loaded = browser.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)")
    assert loaded and all(url.startswith(origin) for url in loaded)

    covey("cancel", covey("jobs").splitlines()[1].split()[0])
    await_text("cancelled by admin")

    phone = {"width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    background = "return getComputedStyle(document.body).backgroundColor"
    light = browser.execute_script(background)
    dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    assert browser.execute_script(background) != light

    browser.get("about:blank")
    browser.get(covey("dashboard", "--profile", "ana.toml") + "&fit=1")
    await_text("ana · version")
    assert COLUMN not in text() and "shop" not in text()
    browser.get(origin + "#fit=1")
    await_text("ana has no fit")
    covey("revoke", "ana")
    await_text("ana has been revoked")
    assert "online" not in text()
