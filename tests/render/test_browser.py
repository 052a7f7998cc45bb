import shutil

import pytest
from samples import DOOR, EXAMPLE, SIGN


@pytest.fixture(scope="module")
def browser(node_modules):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Open a file. The test fails on a console error, or on a request for anything else."""
    faults = []

    def opened(path, **options):
        page = browser.new_page(**options)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    assert faults == []


@pytest.fixture
def report(cli, tmp_path):
    cli(EXAMPLE, "-o", tmp_path / "report.html")
    return tmp_path / "report.html"


@pytest.fixture
def governance(cli, commit, tmp_path):
    for name, later in (("api", DOOR), ("web", {})):
        commit(SIGN, repo=f"org/{name}")
        commit(later, "2026-03-10", repo=f"org/{name}")
    cli("report", tmp_path / "org", "--since", "3m", "--until", "2026-04-20", "-o", tmp_path / "org.html")
    return tmp_path / "org.html"


def test_filter_and_search(visit, report):
    page = visit(report)
    shown = page.locator(".row[data-verdict]:visible")
    page.get_by_label("Verdict").select_option("door")
    assert {row.get_attribute("data-verdict") for row in shown.all()} == {"door"}
    page.get_by_label("Verdict").select_option("")
    page.get_by_label("Search").fill("force push")
    assert shown.count() == 1


def test_a_link_opens_its_rule_even_when_filtered_out(visit, report):
    page = visit(report)
    page.get_by_label("Search").fill("no such words")
    page.locator(".first a[href^='#rule-']").first.click()
    page.locator(".row:target[open] .inside").wait_for()
    targets = {link.get_attribute("href") for link in page.locator("a[href^='#']").all()}
    assert [target for target in targets if not page.locator(target).count()] == []


def test_it_works_by_keyboard_without_javascript(visit, report):
    page = visit(report, java_script_enabled=False)
    page.locator(".row[data-verdict=door] summary").first.press("Enter")
    assert page.locator(".row[open] .chain").first.is_visible()
    assert not page.locator(".filters").is_visible()


def test_a_repos_inventory_is_a_click_away(visit, governance):
    page = visit(governance)
    page.locator("tr[data-repo]").get_by_role("link", name="api").click()
    assert "helm uninstall" in page.locator(".row:target[open]").inner_text()


@pytest.mark.parametrize("kind", ["report", "governance"])
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_axe_finds_nothing_serious_and_nothing_overflows(visit, node_modules, request, kind, scheme, width):
    page = visit(request.getfixturevalue(kind), color_scheme=scheme, viewport={"width": width, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    page.evaluate((node_modules / "axe-core/axe.min.js").read_text())
    violations = page.evaluate("axe.run()")["violations"]
    assert [
        (one["id"], one["nodes"][0]["html"]) for one in violations if one["impact"] in ("serious", "critical")
    ] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
