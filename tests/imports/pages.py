"""Using the import pages as a browser without scripts does."""

from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import html


def files(*contents):
    return [
        SimpleUploadedFile(f"<b>{number}.csv", data.encode() if isinstance(data, str) else data)
        for number, data in enumerate(contents)
    ]


def upload(client, kind, *contents, address=None, **fields):
    fields = {"term": "2025-2026-1", "name": "Q", "questionnaire": "Q", "file": files(*contents), **fields}
    return client.post(address or f"/imports/?kind={kind}", fields, follow=True)


def press(client, page, button, *contents, **changes):
    """Send the page's form as it stands, but for `changes`."""
    form = html.fromstring(page.text).xpath("//main//form")[0]
    fields = {**dict(form.form_values()), button: "", "file": files(*contents), **changes}
    return client.post(page.wsgi_request.get_full_path(), fields, follow=True)
