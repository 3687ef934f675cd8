"""Settings, URLs, the Celery app, the `pingjiao` command and the demo college."""
