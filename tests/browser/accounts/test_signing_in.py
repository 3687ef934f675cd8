"""Campus sign-in, an emailed link and the API's reference, on the real server in a real browser."""

import re
import socket

import pytest

from common.web.addresses import qr_svg
from tests.accounts.campus_service import campus_service, environment_for
from tests.accounts.mail_service import mail_service
from tests.site import PASSWORD, wait_for

SET_UP = f"""
from django.contrib.auth.hashers import make_password
from accounts.sign_in import recovery
from tests import factories
from accounts.models import Person
factories.teach(1, factories.staff("teacher", code="T1", password=make_password({PASSWORD!r})))
factories.open_round(parties=["student"])
Person.objects.filter(kind="student").update(code="S1")
recovery.accept_address(factories.staff("admin", code="A1", email="a@example.edu", password=make_password({PASSWORD!r})))
"""


def start(site, root, **environment):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    site.environment |= {"PINGJIAO_URL": f"http://127.0.0.1:{port}", "PYTHONPATH": str(root), **environment}
    site.run("migrate")
    site.run("shell", "-v0", "-c", SET_UP)
    site.start("serve", port=port)


@pytest.mark.parametrize("protocol", ["cas", "oidc"])
def test_a_qr_code_leads_through_the_campus_to_a_stored_ballot_and_out_again(
    site, window, pytestconfig, protocol
):
    with campus_service() as service:
        start(site, pytestconfig.rootpath, **environment_for(protocol, service))
        phone = window("phone")

        def sign_in_as(code):
            phone.click("使用统一身份认证登录")
            phone.fill(id=code)
            phone.click("Go")

        teacher = site.visitor("T1")
        [scanned] = re.findall(r"http://[^<\s]+/rate/section/\d+/", teacher.get("/qr/1/").text)
        assert qr_svg(scanned) in teacher.get("/qr/1/").text
        phone.page.goto(scanned)
        phone.check("campus-login")
        sign_in_as("X9")
        assert "X9" in phone.text
        assert ["403" in fault for fault in phone.faults] == [True]
        phone.faults.clear()
        phone.check("campus-unknown")
        phone.click("返回登录")
        sign_in_as("S1")
        phone.page.wait_for_url(re.compile(r"/rate/\d+/$"))
        for radio in phone.page.locator('input[type=radio][value="4"]').all():
            radio.check()
        phone.click("提交")
        phone.page.wait_for_url("/")
        assert site.query("SELECT count FROM evaluation_box") == [(1,)]
        assert site.query("SELECT COUNT(*) FROM evaluation_receipt") == [(1,)]

        phone.page.goto("/")
        phone.click("退出登录")
        phone.page.wait_for_url("/accounts/login/")
        assert (service.sign_outs, phone.faults) == (1, [])


def test_an_administrator_gets_back_in_by_email_and_reads_the_log_and_the_api_reference(
    site, window, pytestconfig
):
    with mail_service() as smtp:
        smtp_url = f"smtp://127.0.0.1:{smtp.port}"
        start(site, pytestconfig.rootpath, PINGJIAO_SMTP_URL=smtp_url, PINGJIAO_SWEEP_SECONDS="1")
        desk, asked = window(), []
        desk.page.on("request", lambda request: asked.append(request.url))
        desk.page.goto("/accounts/login/")
        desk.check("login-with-email")
        desk.click("通过邮件获取链接")
        desk.fill(id="A1")
        desk.click("发送链接")
        desk.check("link-sent")
        [message] = wait_for(lambda: smtp.mail)

    assert "新密码" in message["Subject"]
    desk.page.goto(re.search(r"http\S+", message.get_content())[0])
    desk.check("reset-password")
    desk.fill(password="a long unusual phrase", password_again="a long unusual phrase")
    desk.page.locator("main button").click()
    desk.page.wait_for_url("/")
    for name, address in {"account": "/accounts/me/", "audit": "/audit/", "access": "/audit/access/"}.items():
        desk.page.goto(address)
        desk.check(name)
    assert "A1" in desk.text
    desk.page.goto("/status/")
    desk.check("status-with-mail")
    desk.page.goto("/people/new/")
    desk.fill(code="s1", name="李雷")
    desk.page.select_option("[name=kind]", "student")
    desk.click("保存")
    desk.check("person-with-a-like-id")
    desk.page.goto("/codes/")
    desk.page.locator("main button").first.click()
    desk.page.locator(".slip use").wait_for()
    desk.check("slips")

    desk.page.goto("/api/docs/")
    desk.page.get_by_text("/api/v1/rule-sets/").first.wait_for()
    assert ([url for url in asked if not url.startswith((site.url, "data:"))], desk.faults) == ([], [])
