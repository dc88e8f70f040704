"""The page, in a real browser."""

import shutil

import pytest
from support.assorted import NASTY, assorted, case, report, wrong

from opval.report.text import printable
from opval.results import Failure, Fault, Result


@pytest.fixture(scope="module")
def browser():
    names = "chromium", "chromium-browser", "google-chrome"
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no chromium here to show the page")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser, tmp_path):
    page, problems, path = browser.new_page(), [], tmp_path / "r.html"
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))

    def show(groups):
        report(groups, path)
        page.goto(path.as_uri())
        return page

    yield show
    assert problems == []


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def test_failures_the_matrix_and_text_that_stays_text(show):
    page = show(assorted())
    assert page.title() == "opval failed: Toy"
    assert texts(page, "#failures code") == [printable(NASTY), "softmax shape=2 dtype=bf16:f32"]
    assert texts(page, "#causes li > p > b") == ["broken", "wrong"]
    page.click("#causes li:last-child summary")
    assert texts(page, "#list b")[:4] == ["failed", "failed", "known", "skipped"]
    assert page.locator("img").count() == 0
    assert texts(page, "#matrix tr:first-child th")[1:-1] == ["f32", "bf16", "f16", "other"]
    # The failure's share of its bound is left out.
    cells = ["✓1 !1", "✗1", "\u20131", "", "median 25%, most 25%"]
    assert texts(page, "#matrix tr:last-child td") == cells

    read = "(canvas) => [...canvas.getContext('2d').getImageData(0, 0, 4, 2).data]"
    opacity = page.locator("#failures canvas").evaluate(read)[3::4]
    assert [bool(level) for level in opacity] == [False, False, False, True] * 2
    assert opacity[3] > opacity[7]

    page.click("#matrix tr:last-child td button")
    assert texts(page, "#list code") == ["softmax shape=3", "softmax shape=1"]
    page.select_option("#status", "known")
    page.click("#list summary")
    assert "replay:  opval" in page.locator("#list pre").text_content()


def test_a_cause_lists_its_cases(show):
    alike = [Result(case(n, "f16"), wrong(), implementation="jit") for n in (3, 2, 4)]
    page = show({"a": [*alike, Result(case(5), [Failure(Fault.TIMEOUT, "it hung")])]})
    assert texts(page, "#causes code") == ["softmax shape=5", "softmax shape=2 dtype=f16"]
    page.click("#causes li:last-child > p button")
    assert texts(page, "#count") == ["3 of 4 match"]
    page.select_option("#cause", "")
    page.select_option("#severity", "broken")
    assert texts(page, "#list code") == ["softmax shape=5"]


def test_search_on_a_large_run(show):
    page = show({"big": [Result(case(n, "f16" * (n % 2))) for n in range(50_000)]})
    assert page.locator("#list details").count() == 200
    page.click("#more")
    assert texts(page, "#count") == ["50,000 of 50,000 match; the first 400 are shown"]
    page.fill("#search", "F16 shape=4999")
    assert texts(page, "#count") == ["6 of 50,000 match"]
    assert texts(page, "#list code")[-1] == "softmax shape=49999 dtype=f16"


def test_checking_nothing_does_not_look_like_a_pass(show):
    page = show({})
    assert texts(page, "h1") == ["opval incomplete"]
    assert "nothing was checked" in page.inner_text("#shortfall")
