"""An importer for each kind of file, with the `FIELDS` that describe its columns."""
