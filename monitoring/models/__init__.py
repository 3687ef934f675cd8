from monitoring.models.cases import Alert, Appeal, Case, Plan, Reply
from monitoring.models.digests import Digest
from monitoring.models.follow_up import Announcement, Policy, Watch
from monitoring.models.responses import ResponseCount
from monitoring.models.surveys import ReportedSurveys

__all__ = [
    "Alert",
    "Announcement",
    "Appeal",
    "Case",
    "Digest",
    "Plan",
    "Policy",
    "Reply",
    "ReportedSurveys",
    "ResponseCount",
    "Watch",
]
