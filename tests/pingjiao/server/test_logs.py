import logging

import pytest
from django.db import IntegrityError, OperationalError

from accounts.sign_in import first_admin
from pingjiao.server import logs

pytestmark = pytest.mark.django_db


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(logs.Formatter())
    return caplog


def fail_with(monkeypatch, module, name, error):
    def fail(*arguments):
        raise error from KeyError(str(error))

    monkeypatch.setattr(module, name, fail)


def test_an_error_is_logged_under_its_requests_id_without_the_link_or_the_value(client, log, monkeypatch):
    link, client.raise_request_exception = first_admin.link(), False
    fail_with(monkeypatch, first_admin, "is_valid", IntegrityError("Failing row contains (Too fast)"))
    response = client.get(link)
    assert response.status_code == 500
    assert response["X-Request-ID"] in response.text
    assert (
        f"[{response['X-Request-ID']}] django.request: Internal Server Error: /accounts/setup/<token>/"
        in log.text
    )
    assert ("IntegrityError" in log.text, "in fail" in log.text) == (True, True)
    assert ("Too fast" in log.text, link in log.text) == (False, False)


def test_a_refused_form_does_not_log_its_link(client, log):
    link, client.handler.enforce_csrf_checks = first_admin.link(), True
    assert client.post(link).status_code == 403
    assert ("CSRF" in log.text, link in log.text) == (True, False)


def test_a_tasks_error_keeps_its_cause_but_not_its_statement(log):
    error = OperationalError("disk is full\nLINE 1: UPDATE box SET comments = 'Too fast'")
    logging.getLogger("celery").error("Task raised unexpected: %r", error, exc_info=error)
    assert ("disk is full" in log.text, "Too fast" in log.text) == (True, False)


def test_each_request_has_an_id_of_its_own(client):
    assert client.get("/healthz")["X-Request-ID"] != client.get("/healthz")["X-Request-ID"]
