"""A questionnaire: a row for each question."""

from decimal import Decimal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from common.errors import Refusal
from common.sheets.cells import fold, half_width, parse_decimal, shorten
from common.sheets.faults import Place
from evaluation.questionnaires import versions
from evaluation.questionnaires.questions import OVERALL, Question
from imports.records.fields import Field, Needs, one_line
from imports.records.reader import RecordReader
from imports.upload import ChangeCount, Summary, Upload


def _key(text: str) -> str:
    return OVERALL if fold(text) in (OVERALL, "总体评价") else one_line(half_width(text))


def _weight(text: str) -> str:
    return str(parse_decimal(half_width(text).removesuffix("%") or text))


def _top(text: str) -> str:
    number = parse_decimal(text)
    if number != int(number):
        raise Refusal(_("“%(value)s” is not a whole number.") % {"value": shorten(text)})
    return str(int(number))


FIELDS = (
    Field(
        "dimension",
        ("维度", "评价维度", "一级指标"),
        gettext_lazy("The group that the question belongs to"),
        one_line,
        Needs.COLUMN,
    ),
    Field(
        "key",
        ("指标编号", "指标代码", "题号"),
        gettext_lazy("A short name that lasts, such as q1. The key overall is the overall question"),
        _key,
        vague_names=("编号", "代码"),
    ),
    Field(
        "text",
        ("指标内容", "题目", "二级指标", "评价内容", "评价指标"),
        gettext_lazy("The question as raters see it"),
        one_line,
        vague_names=("指标", "内容", "问题"),
    ),
    Field(
        "weight",
        ("权重",),
        gettext_lazy("Its weight, such as 8 or 8%. The overall question has none"),
        _weight,
        Needs.COLUMN,
        ("分值",),
    ),
    Field(
        "text_en",
        ("英文内容", "英文题目", "英文"),
        gettext_lazy("The question in English"),
        one_line,
        Needs.NOTHING,
    ),
    Field("dimension_en", ("英文维度",), gettext_lazy("The group in English"), one_line, Needs.NOTHING),
    Field(
        "top",
        ("最高分", "满分", "等级数"),
        gettext_lazy("Answers run from 1 to this number; 5 if it is empty"),
        _top,
        Needs.NOTHING,
    ),
)


class QuestionnaireImporter:
    def __init__(self, upload: Upload) -> None:
        reader = RecordReader(upload, FIELDS)
        self.name, self.notes, faults = upload.name, reader.notes, reader.faults
        if len(sheets := dict.fromkeys(table.sheet for table in reader.tables)) > 1:
            cause = _("More than one sheet has a questionnaire: %(sheets)s. Choose one (--sheet).")
            raise Refusal(cause % {"sheets": ", ".join(sheets)})
        self.questions = []
        first_rows: dict[str, Place] = {}
        for row, record in reader:
            # By the rule of headers, since that is what keys become in a ratings file.
            if record["key"] and (first_row := first_rows.setdefault(fold(record["key"]), row)) != row:
                cause = _("The key %(key)s is already used in row %(row)s.")
                faults.add(row, "key", cause % {"key": record["key"], "row": faults.row_name(first_row)})
            texts = {key: text or "" for key, text in record.items()}
            weight, top = texts.pop("weight"), texts.pop("top")
            question = Question(
                weight=Decimal(weight) if weight else None, top=int(top or Question.top), **texts
            )
            for key, fault in versions.faults_of(question).items():
                if record[key] is not None:
                    faults.add(row, key, fault)
            self.questions.append(question)
        _check_percentages(reader, self.questions)
        faults.raise_if_any()

    def write(self) -> Summary:
        old = versions.latest_versions().filter(name=self.name.strip()).first()
        is_new = old is None
        saved, changed = versions.save(self.name, self.questions)
        count = ChangeCount(
            gettext_lazy("Questionnaires"), int(is_new), int(changed and not is_new), int(not changed)
        )
        note = _("Version %(version)d. Indicators: %(count)d.")
        notes = [note % {"version": saved.version, "count": len(saved.indicators)}, *self.notes]
        return Summary([count], notes, saved.name, replaces=old and old.pk)


def _check_percentages(reader: RecordReader, questions: list[Question]) -> None:
    """Excel stores a cell shown as 8% as 0.08, which beside the text 8% would count a hundred times less."""
    is_percentage = {
        Place(index, row.number): "%" in half_width(weight)
        for index, table in enumerate(reader.tables)
        for row, weight in zip(table.rows, table.cells("weight"), strict=True)
    }
    if any(is_percentage.values()):
        for (row, has_sign), question in zip(is_percentage.items(), questions, strict=True):
            if not has_sign and 0 < (question.weight or 0) < 1:
                reader.faults.add(
                    row, "weight", _("Other weights are percentages. Write them all the same way.")
                )
