"""The scoring rules, as the TOML that `export rules` writes."""

from django.utils.translation import gettext as _

from imports.upload import Summary, Tally, Upload, Write
from scoring.rules import rule_sets


def prepare(upload: Upload) -> Write:
    def write() -> Summary:
        rule_set, changed = rule_sets.import_toml(upload.files[0].data, upload.actor)
        tally = Tally(_("Rule sets"), int(changed), 0, int(not changed))
        return Summary([tally], [_("Version %(version)d.") % {"version": rule_set.version}])

    return write
