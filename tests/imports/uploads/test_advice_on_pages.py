import pytest

from tests.factories import questionnaire
from tests.imports.pages import files, upload
from tests.imports.samples import RATINGS
from tests.imports.uploads.test_import_api import TERM

pytestmark = pytest.mark.usefixtures("class_of_two")


@pytest.mark.parametrize("language", ["en", "zh-hans"])
@pytest.mark.parametrize(
    "file",
    ["a,b\n1,2", "party,q1,q2,overall\nstudent,5,5,5", RATINGS + "A,T1,student,5,5,5\n,T1,student,4,4,4"],
)
def test_only_the_command_names_its_options(office, refused, file, language):
    questionnaire("Q")
    office.defaults["HTTP_ACCEPT_LANGUAGE"] = language
    assert "--" in refused("ratings", file)
    report = upload(office, "ratings", file).context["report"]
    answer = office.post(
        "/api/v1/imports/ratings/", {"term": TERM, "questionnaire": "Q", "file": files(file)}
    )
    assert (report.get("is_sound"), answer.status_code) == (None, 400)
    assert "--" not in f"{report}{answer.text}"
