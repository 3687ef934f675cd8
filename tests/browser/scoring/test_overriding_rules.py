"""A department keeps the college's weights as its own, and a published term tries the new version."""

from playwright.sync_api import expect


def test_from_an_equal_override_to_a_draft_and_back(site, window):
    site.start_demo()
    term = site.export("terms")[-2]["term"]
    office = window(locale="en")
    page = office.page
    office.sign_in("00002")
    office.click("Scoring rules")
    page.locator("summary", has_text="Add an override").click()
    page.locator(".dropdown-list .menu a[href*='for=department']").first.click()
    page.locator('[name="own"][value="weights"]').check()
    expect(page.locator("#preview")).to_contain_text("follows the college → its own")
    office.check("override")
    office.fill(reason="As the college")
    office.click("Save as a new version")
    expect(page.locator('[name="own"][value="weights"]')).to_be_checked()

    page.goto(f"/results/publish/?term={term}")
    office.click("Compute a draft with the newer rules")
    office.click("Publish…")
    office.check("newer-rules")
    office.click("Go back to the published rules")
    page.goto(f"/results/publish/?term={term}")
    assert "The draft is the same as published version 1" in office.text
