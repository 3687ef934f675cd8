"""What the installation records about its own processes."""

from django.db import models
from django.utils import timezone


class Heartbeat(models.Model):
    """When a background process was last known to be alive."""

    class Role(models.TextChoices):
        WORKER = "worker"
        SCHEDULER = "scheduler"

    role = models.CharField(max_length=10, choices=Role)
    host = models.CharField(max_length=255)
    heard_at = models.DateTimeField(default=timezone.now)
