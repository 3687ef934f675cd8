"""What pages and the API share: tables, charts, template tags and error answers."""
