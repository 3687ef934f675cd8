from monitoring.models.cases import Alert, Appeal, Case, Plan
from monitoring.models.follow_up import Announcement, Policy, Reply, Watch

__all__ = ["Alert", "Announcement", "Appeal", "Case", "Plan", "Policy", "Reply", "Watch"]
