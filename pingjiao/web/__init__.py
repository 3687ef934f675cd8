"""The web worker, which keeps slow clients and large bodies away from the application's few threads."""
