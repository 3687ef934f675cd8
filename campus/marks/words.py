"""The words that stand in a mark register in place of a number. They are stored as written here."""

GRADE_WORDS = ("优秀", "良好", "中等", "及格", "不及格", "合格", "不合格")
STATUS_WORDS = {"缺考": "absent", "旷考": "absent", "作弊": "cheated", "缓考": "deferred", "免修": "exempt"}
