"""Files' way through the import pages, with a real worker for the large one."""

from tests.imports.samples import DATA
from tests.site import PASSWORD

HEADER = "选课号,课程代码,课程名称,开课学院,工号,任课教师,学籍号,姓名"
ROSTER = [f"X{n // 40},X1,示例课程,示例系,9001,教师新,8{n:05},学生{n}" for n in range(2400)]
SET_UP = f"""
from django.core.management import call_command
call_command("migrate", verbosity=0)
for kind, *options in [["people"], ["roster", "--term", "2025秋"], ["questionnaire", "--name", "Q"]]:
    call_command("import", kind, {str(DATA / "example")!r} + f"/{{kind}}.csv", *options)
clerk = Person.objects.create(code="clerk", name="Clerk", kind="staff")
clerk.set_password({PASSWORD!r})
clerk.save()
clerk.roles.create(name="office")
"""


def choose(person, kind, *files):
    person.page.goto(f"/imports/?kind={kind}")
    chosen = [
        {"name": f"名单{number}.csv", "mimeType": "text/csv", "buffer": data}
        for number, data in enumerate(files)
    ]
    person.page.set_input_files("[name=file]", chosen)


def press(person, name, until):
    person.page.locator(f"button[name={name}]:visible").first.click()
    person.page.locator(until).first.wait_for()


def test_the_office_corrects_previews_and_imports(site, window):
    site.run("shell", "-c", SET_UP)
    site.start("serve")
    office = window()
    office.sign_in("clerk")

    choose(office, "roster", "\n".join([HEADER, *ROSTER]).encode("gb18030"))
    office.check("import-upload")
    press(office, "check", until=".listing")
    office.page.select_option('[name="column:学籍号"]', "student_id")
    press(office, "check", until="button[name=import]")
    office.check("import-preview")
    press(office, "import", until="a[href*=codes].btn")
    assert len(site.export("roster")) == 108 + len(ROSTER)

    faulty = [
        (DATA / "files" / f"bad-marks-{name}.csv").read_bytes() for name in ("not-enrolled", "out-of-range")
    ]
    choose(office, "marks", *faulty)
    press(office, "check", until=".listing")
    office.check("import-faults")
    with office.page.expect_download() as download:
        office.page.locator("a[href$='/faults/']").click()
    assert download.value.suggested_filename.startswith("名单0")

    # The ratings file is chosen once, and sent again with each step.
    header, *rows = (DATA / "example" / "ratings.csv").read_text(encoding="utf-8").splitlines()
    choose(office, "ratings", "\n".join([f"来自IP,{header}", *(f"x,{row}" for row in rows)]).encode())
    office.page.select_option("[name=questionnaire]", "Q")
    press(office, "check", until="[name='answer:best']")
    office.check("import-question")
    office.page.check("[name='answer:best'][value=highest]")
    press(office, "check", until="button[name=import]")
    press(office, "import", until="main a[href*=rounds].btn")
    assert any(row["submitted"] == "21" for row in site.export("progress"))

    office.page.goto("/imports/marks/?section=1")
    office.check("import-marks")
