"""The installation: settings, URLs, the `pingjiao` command, the server, backups and the demo college."""
