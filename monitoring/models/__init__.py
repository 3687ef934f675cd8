from monitoring.models.cases import Alert, Appeal, Case, Plan, Reply
from monitoring.models.follow_up import Announcement, Policy, Watch

__all__ = [
    "Alert",
    "Announcement",
    "Appeal",
    "Case",
    "Plan",
    "Policy",
    "Reply",
    "Watch",
]
