"""The templates to download. Their example rows make one small term, so they import in order as they are."""

from collections.abc import Sequence

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import get_language

from common.sheets.cells import fold
from common.sheets.writing import download
from evaluation.models import Questionnaire
from imports.catalogue import Kind
from imports.fields import Field
from imports.kinds import ratings
from scoring import rule_sets

_SECTION = "EXAMPLE-01"
_COURSE = [_SECTION, "EXAMPLE", "示例课程", "理论课", "示例系", "T0001", "示例教师"]
_ROWS: dict[str, list[list[object]]] = {
    "people": [
        ["T0001", "示例教师", "教职工", "示例系", "", "讲师", "teacher@example.edu", "教师"],
        ["T0002", "示例督导", "教职工", "示例系", "", "教授", "", "教师;督导"],
        ["S0001", "示例学生甲", "学生", "示例系", "示例2501", "", "", ""],
    ],
    "roster": [
        [*_COURSE, "S0001", "示例学生甲", "示例2501", "周一1-2节", "A101"],
        [*_COURSE, "S0002", "示例学生乙", "示例2501", "周一1-2节", "A101"],
    ],
    "questionnaire": [
        ["教学态度", "q1", "备课充分", 40, "The teacher comes prepared", "Commitment", 5],
        ["教学方法", "q2", "讲解清楚", 60, "The teacher explains clearly", "Method", 5],
        ["", "overall", "总体评价", "", "Overall", "", 5],
    ],
    "marks": [[_SECTION, "S0001", 85, 78, ""], [_SECTION, "S0002", 90, "缓考", ""]],
}


def sheet_template(kind: Kind) -> HttpResponse:
    return download(str(kind.label), _headers(kind.fields), _ROWS[kind.name], "xlsx")


def ratings_template(questionnaire: Questionnaire) -> HttpResponse:
    answers = [question.top for question in questionnaire.questions]
    rows = [
        [_SECTION, "T0001", "学生", "", *answers, ""],
        [_SECTION, "T0001", "督导", "T0002", *answers, "示例意见"],
    ]
    return download(questionnaire.name, _headers(ratings.fields_for(questionnaire)), rows, "xlsx")


def rules_template() -> HttpResponse:
    """The rules in force, to edit."""
    return HttpResponse(
        rule_sets.to_toml(rule_sets.current().rules),
        content_type="application/toml; charset=utf-8",
        headers={
            "Content-Disposition": content_disposition_header(as_attachment=True, filename="rules.toml")
        },
    )


def _headers(fields: Sequence[Field]) -> list[str]:
    """Chinese headers for Chinese readers, unless two questions have the same text."""
    names = [field.names[0] for field in fields]
    if get_language() == "en" or len(set(map(fold, names))) < len(names):
        return [field.key for field in fields]
    return names
