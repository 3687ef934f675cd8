"""On the demo college: from an alert to a closed plan, and from an appeal to a corrected publication."""

TEACHER, SLIPPING, EXPERT, LEADER, OFFICE = "01001", "01005", "00101", "00201", "00002"


def test_following_up(site, window):
    site.start_demo()

    def signed_in(person_id, width="desk"):
        person = window(width)
        person.sign_in(person_id)
        return person

    from_alert_to_closed_plan(signed_in(LEADER), signed_in(SLIPPING), signed_in(EXPERT, "phone"))
    from_appeal_to_correction(signed_in(TEACHER), signed_in(OFFICE))


def follow(person, text):
    person.page.locator("main a", has_text=text).first.click()
    person.page.wait_for_load_state()


def take(person, name, **values):
    """Fill in a transition's form, unfolding it first, and press its button."""
    panel = person.page.locator(f'details:has(button[value="{name}"])')
    panel.evaluate("panel => panel.open = true")
    person.fill(**{f"{name}-{field}": value for field, value in values.items()})
    panel.locator("button").click()
    person.page.wait_for_load_state()
    assert person.page.locator(".error-summary").all_inner_texts() == []


def from_alert_to_closed_plan(leader, teacher, expert):
    follow(leader, "较上学期下滑")
    leader.page.locator("tbody a").first.click()
    take(leader, "plan")
    plan = leader.page.url

    teacher.page.goto("/")
    follow(teacher, "整改计划 ·")
    take(teacher, "submit", actions="每次课增加随堂练习。")
    leader.page.goto(plan)
    take(leader, "approve")
    leader.check("plan-approved")
    leader.page.locator('[name="assign-assignment"]').select_option(index=1)
    take(leader, "assign", observer=EXPERT)

    expert.page.goto("/")
    expert.page.locator("li", has_text="复查听课").get_by_role("link").click()
    expert.page.wait_for_url("/observe/*/")
    for question in expert.page.locator(".question:has([type=radio])").all():
        question.locator('[value="5"]').check()
    expert.fill(strengths="练习充分。")
    expert.click("提交")

    teacher.page.goto(plan)
    take(teacher, "report", note="已落实。")
    leader.page.goto(plan)
    take(leader, "close", note="同意结项。")
    teacher.page.goto(plan)
    assert all(text in teacher.text for text in ("已结项", "练习充分。", "100.00", "整改前后"))


def from_appeal_to_correction(teacher, office):
    teacher.click("对结果提出申诉")
    teacher.page.locator('[value="ballots"]').check()
    teacher.fill(statement="这个班由同事代课。")
    teacher.check("appeal-new")
    teacher.click("提交")
    appeal = teacher.page.url

    office.page.goto("/notices/")
    follow(office, "提出了申诉")
    assert office.page.url == appeal
    take(office, "uphold", note="情况属实。")
    office.page.locator("main").get_by_role("link", name="人工裁定").first.click()
    office.page.locator('[name="box-box"]').first.evaluate("radio => radio.checked = true")
    take(office, "box", reason="申诉成立：由同事代课。")
    office.page.goto(appeal)
    office.page.locator('[value="compute"]').click()
    office.fill(reason="申诉成立。")
    office.check("appeal-correcting")
    office.page.locator('[value="publish"]').click()
    office.page.wait_for_load_state()

    teacher.page.goto(appeal)
    assert "申诉成立，已更正" in teacher.text
    teacher.check("appeal-corrected")
    teacher.page.locator('main a[href$="version=2"]').click()
    assert "申诉成立。" in teacher.text
