from tests.faults.support.classroom import open_round, read_box
from tests.faults.support.crashes import unwritable_database
from tests.site import wait_for


def test_a_database_that_cannot_be_written_gives_an_honest_error_and_the_draft_is_kept(site, window):
    open_round(site, 1)
    site.start("serve")
    student = window("phone")
    student.sign_in("S0")
    page = student.page
    page.locator('a[href^="/rate/"]').first.click()
    for radio in page.locator('input[type=radio][value="4"]').all():
        radio.check()
    student.fill(comment="said-in-confidence")

    with unwritable_database(site):
        with page.expect_response(lambda response: response.request.method == "POST") as sent:
            student.click("提交")
        assert sent.value.status == 503
        assert "数据库暂时无法使用" in student.text
        student.faults.clear()  # The browser reports the status as an error.
        student.check("database-unwritable")
        site.run("backup", "rescued.zip")
        assert site.query("SELECT count FROM evaluation_box") == [(0,)]
        assert (
            f"[{page.inner_text('code')}] django.request: Service Unavailable: /rate/<int:box_id>/"
            in site.log
        )

    student.click("重试")
    assert (page.locator("input:checked").count(), page.input_value("#comment")) == (12, "said-in-confidence")
    student.click("提交")
    assert read_box(site) == [1, 1, [4] * 12, ["said-in-confidence"]]
    assert "said-in-confidence" not in site.log

    wait_for(lambda: len(site.query("SELECT id FROM pingjiao_heartbeat")) == 2)
    administrator = window()
    administrator.sign_in("O1")
    administrator.click("系统状态")
    assert "需要处理" not in administrator.text.partition("最近备份")[0]
    assert "1 个运行中" in administrator.text
    administrator.check("status")
