"""A teacher has moved department since the term was published, and the office decides that the term follows."""


def test_changing_a_published_detail_and_reading_who_changed(site, window):
    site.start_demo()
    [(term, teacher, code, name, home)] = site.query(
        "SELECT t.code, r.teacher_id, r.teacher_code, r.teacher_name, r.department_name"
        " FROM scoring_teacherresult r JOIN scoring_resultset s ON s.id = r.result_set_id"
        " JOIN campus_term t ON t.id = s.term_id"
        " WHERE s.number = 1 AND r.department_rank = 1 AND r.scores -> 'data' ->> 'expert' IS NOT NULL"
        " ORDER BY t.starts_on, r.teacher_code LIMIT 1"
    )
    moved = site.folder / "people.csv"
    moved.write_text(f"id,name,kind,department\n{code},{name},staff,新学院\n", encoding="utf-8")
    site.run("import", "people", moved)
    office = window()
    office.sign_in("00002")
    page = office.page
    page.goto(f"/results/decisions/?term={term}")
    office.check("decisions-with-changed-details")
    office.click(name)
    page.locator("details:has([name=rating-rating]) summary").click()
    office.check("changed-details")
    page.get_by_label(f"{home} → 新学院").check()
    office.fill(**{"facts-reason": "该学期已调入"})
    page.locator("button[value=facts]").click()
    page.locator("form[action*=compute] button").click()
    page.goto(f"/results/publish/?term={term}")
    office.fill(reason="院系有误")
    page.locator("form:has([name=reviewed]) button").click()
    office.click("变动名单")
    assert f"{home} → 新学院" in office.text
    office.check("who-changed")
    page.goto(f"/results/teachers/{teacher}/?term={term}")
    assert f"{home} → 新学院" in office.text
    office.check("corrected-result")
    page.goto(f"/results/teachers/{teacher}/?term={term}&version=1")
    office.check("replaced-result")
    office.click("查看最新版本")
    assert "此版本是对上一版的更正。" in office.text
