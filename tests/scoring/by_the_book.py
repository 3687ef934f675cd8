"""docs/scoring.md, ballot by ballot in plain fractions. It shares no code with the engine."""

from fractions import Fraction
from math import floor

PARTIES = ("student", "peer", "expert", "leader")
BANDS = ("excellent", "good", "pass", "fail")


def rounded(value, places=2):
    return Fraction(floor(abs(value) * 10**places + Fraction(1, 2)), 10**places) * (-1 if value < 0 else 1)


def mean(values):
    return sum(values) / Fraction(len(values))


def student(coursework, exam, given, rules):
    def number(cell):
        return rules[f"words.{cell}"] if f"words.{cell}" in rules else Fraction(cell or 0)

    def weighted(exam_mark):
        total = rules["marks.coursework_weight"] * number(coursework) + rules["marks.exam_weight"] * exam_mark
        return rounded(total, int(rules["marks.decimals"]))

    if exam in ("缺考", "旷考", "作弊"):
        return weighted(0), "cheated" if exam == "作弊" else "absent"
    if exam in ("缓考", "免修"):
        return None, "deferred" if exam == "缓考" else "exempt"
    if not given and not (coursework and exam):
        return None, "missing"
    total = number(given) if given else weighted(number(exam))
    return total, "passed" if total >= rules["marks.pass_mark"] else "failed"


def form_score(answers, weights, top):
    answered = [
        (Fraction(weight), Fraction(100 * answer, top))
        for weight, answer in zip(weights, answers, strict=False)
        if answer
    ]
    return sum(weight * points for weight, points in answered) / sum(weight for weight, _ in answered)


def counted(scores, invited, rules):
    least = max(5, rules["boxes.floor"])
    if len(scores) < least or Fraction(100 * len(scores), invited) < rules["boxes.least_response"]:
        return []
    scores = sorted(scores)
    for _ in range(floor(len(scores) * rules["boxes.trim"] / 100)):
        if len(scores) - 2 >= least:
            scores = scores[1:-1]
    return scores


def teacher(forms, marks, rules):
    """`forms` holds each party's counted scores, and `marks` (total, status, is excellent) for each student."""
    row = {party: mean(forms[party]) if forms[party] else None for party in PARTIES}
    weights = {party: rules[f"weights.{party}"] for party in PARTIES if forms[party]}
    held = sum(weights.values())
    if rules["evaluation.missing_to"] in weights:
        weights[rules["evaluation.missing_to"]] += 100 - held
    row["evaluation"] = None
    if held and held >= rules["evaluation.least_weight"]:
        row["evaluation"] = sum(weight * row[party] for party, weight in weights.items()) / sum(
            weights.values()
        )
    marks = [mark for mark in marks if mark[0] is not None]
    row |= {"pass_rate": None, "excellent_rate": None, "adjustment": Fraction(0), "total": None}
    if marks:
        row["pass_rate"] = mean([100 * (mark[1] == "passed") for mark in marks])
        row["excellent_rate"] = mean([100 * mark[2] for mark in marks])
        points = sum(
            rules[f"adjustment.{kind}_points"] * (row[f"{kind}_rate"] - rules[f"adjustment.{kind}_target"])
            for kind in ("pass", "excellent")
        )
        row["adjustment"] = sorted([-rules["adjustment.cap"], points, rules["adjustment.cap"]])[1]
    if row["evaluation"] is not None:
        row["total"] = sorted([0, row["evaluation"] + row["adjustment"], 100])[1]
    row = {key: None if value is None else rounded(value) for key, value in row.items()}
    reached = [
        band for band in BANDS[:3] if row["total"] is not None and row["total"] >= rules[f"bands.{band}"]
    ]
    return row | {"band": "" if row["total"] is None else [*reached, "fail"][0]}


def place(rows, quotas):
    """Add ranks, and apply each department's quota with no tie decided."""
    scored = [row for row in rows if row["total"] is not None]
    losers = []
    for row in rows:
        row["rank"] = row["department_rank"] = None
    for row in scored:
        near = [other for other in scored if other["department_name"] == row["department_name"]]
        row["rank"] = 1 + sum(other["total"] > row["total"] for other in scored)
        row["department_rank"] = 1 + sum(other["total"] > row["total"] for other in near)
        level_or_ahead = sum(
            other["band"] == "excellent" and other["total"] >= row["total"] for other in near
        )
        if row["band"] == "excellent" and level_or_ahead > floor(
            len(near) * quotas[row["department_name"]] / 100
        ):
            losers.append(row)
    for row in losers:
        row["band"] = "good"
