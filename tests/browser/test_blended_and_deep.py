"""On the demo's open term, in Chinese: a blended course and the deep network, each from a form to its result."""

import re

SECTION = "A104-01"  # A blended section of the demo's student.


def student_rates(site, student):
    visitor = site.visitor("2025000001")
    path = next(path for path in visitor.pending_ballots() if "linking" in visitor.questions(path))
    student.sign_in("2025000001")
    student.page.goto(path)
    for answer in student.page.locator('[type=radio][value="4"]').all():
        answer.check()
    student.click("提交")
    assert "评价已提交" in student.text


def import_figures(office):
    office.page.goto("/blended/")
    office.click("导入平台数据")
    export = f"选课号,出勤率,在线时长,访问次数\n{SECTION},93.7%,750,1520".encode("gbk")
    office.page.set_input_files("[name=file]", {"name": "平台.csv", "mimeType": "text/csv", "buffer": export})
    office.page.locator("button[name=check]").click()
    office.page.get_by_label("分钟", exact=True).check()
    office.page.locator("button[name=check]:visible").first.click()
    office.page.locator("button[name=import]").click()
    office.click("混合式课程")


def close_and_score(office):
    office.page.goto("/rounds/4/")
    office.click("结束本轮")
    office.click("结束并封存")
    office.click("学期总览")
    office.click("计算得分")


def train(office, kind):
    office.click("预测模型")
    office.click(kind)
    office.click("开始训练")
    office.page.wait_for_url(re.compile(r"/models/\d+/$"), timeout=60_000)


def read_the_blended_class(office):
    train(office, "混合式课程模型")
    assert "人均在线时长" in office.text
    office.click("启用")
    office.click("学期总览")
    office.click("混合式课程")
    office.check("blended-list")
    office.page.locator("tr", has_text=SECTION).get_by_role("link").first.click()
    assert re.search(r"93\.7.*12\.5.*访问次数\s+1520.*课堂接着线上所学", office.text, re.DOTALL)
    office.check("blended-class")


def read_the_grades(office):
    train(office, "六级质量模型")
    card = office.page.url
    office.click("质量等级")
    assert "deep (v1)" in office.text
    assert office.page.locator("tbody tr").first.locator(".chances i").count() == 6
    office.check("deep-grades")
    office.page.goto(card)
    office.click("深度与训练集占比")
    for button, table in (("比较 2 至 10 个模块", "#depth"), ("比较训练集占比", "#share")):
        office.fill(repeats=1)
        office.click(button)
        office.page.locator(table).wait_for(timeout=60_000)
        assert office.page.locator(f"{table} tbody tr").count() == 9
    office.check("deep-studies")


def test_from_the_forms_to_the_results(site, window):
    site.start_demo()
    student_rates(site, window("phone"))
    office = window()
    office.sign_in("00002")
    import_figures(office)
    office.check("blended-empty")
    close_and_score(office)
    read_the_blended_class(office)
    read_the_grades(office)

    teacher = window("phone")
    teacher.sign_in("01001")
    teacher.click("我的结果")
    assert "视频完成率" in teacher.text
    assert "预测" not in teacher.text
