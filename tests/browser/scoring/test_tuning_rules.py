"""The office tries a change to the rules, saves it, decides a case and publishes a correction."""

from playwright.sync_api import expect


def test_from_a_slider_to_a_correction(site, window):
    site.start_demo()
    term = site.export("terms")[-2]["term"]
    office = window(locale="en")
    page = office.page
    office.sign_in("00002")
    office.click("Scoring rules")
    expect(page.locator("#preview")).to_contain_text("under the saved rules")
    page.get_by_role("slider", name="Students").fill("30")
    expect(page.locator("#words-weights")).to_contain_text("30% × Students + 21% × Peers + 35% × Experts")
    office.fill(**{"bands.excellent": 85})
    expect(page.locator("#preview")).to_contain_text("Excellent: 90 → 85")
    office.check("rules-preview")
    office.click("Next")
    expect(page.locator("#preview .table-foot")).to_contain_text("2 /")
    office.fill(reason="Regulation 12")
    office.click("Save as a new version")
    office.click("Versions and files")
    assert "Students: 50 → 30" in office.text
    office.check("rule-versions")

    page.goto(f"/results/?term={term}")
    office.click("Compute the scores")
    page.locator("#teachers tbody a").first.click()
    office.click("Decisions")
    page.locator("summary", has_text="Void a class's ballots").click()
    page.locator('[name="box-box"]').first.check()
    office.fill(**{"box-reason": "The class was told what to answer"})
    office.check("decide")
    office.click("Void a class's ballots")
    page.locator(".page-lead a").click()
    expect(page.locator("main")).to_contain_text("This draft is out of date")
    teacher_page = page.url
    office.click("Compute it again")
    office.check("dashboard-correction")
    office.click("Publish…")
    office.check("publish-correction")
    office.fill(reason="A coached class")
    office.click("Publish")
    for name in ("Decisions", "Reliability", "Academic year", "Overview", "Who changed"):
        office.click(name)
        office.check(name.lower().replace(" ", "-"))
    page.goto(teacher_page.replace("version=draft", "version=2"))
    assert "The class was told what to answer" in office.text
    office.check("working")
