from tests.faults.support.classroom import open_round


def test_a_file_that_is_too_large_is_refused_in_words_on_both_kinds_of_form(site, window):
    open_round(site, 1)
    site.start("serve", "--only", "web")
    with (large := site.folder / "large.csv").open("wb") as file:
        file.truncate(101 * 1024**2)
    office = window()
    office.sign_in("O1")
    for kind in ("ratings", "people"):  # Only the first is sent by a script.
        office.page.goto(f"/imports/?kind={kind}")
        office.page.locator("input[type=file]").set_input_files(large)
        office.page.locator("#upload button").first.click()
        office.page.get_by_text("文件超过 100 MB").wait_for()
    office.faults.clear()  # The browser reports the status as an error.
    office.check("too-large")
    office.click("重试")
    assert office.page.locator("input[type=file]").is_visible()
