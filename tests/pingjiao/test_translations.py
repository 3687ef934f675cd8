import re
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest

ROOT = Path(__file__).parents[2]
CATALOGUE = "locale/zh_Hans/LC_MESSAGES/django.po"


def placeholders(text):
    return set(re.findall(r"%\(\w+\)[\d.]*[a-z]", text))


def test_every_entry_is_translated_with_its_placeholders():
    for entry in polib.pofile(ROOT / CATALOGUE):
        assert entry.translated(), entry.msgid
        assert placeholders(entry.msgstr or entry.msgstr_plural[0]) == placeholders(
            entry.msgid_plural or entry.msgid
        ), entry.msgid


@pytest.mark.skipif(not shutil.which("xgettext"), reason="Finding the interface's strings needs GNU gettext.")
def test_the_catalogue_holds_just_the_strings_in_the_source(tmp_path):
    for folder in ROOT.iterdir():
        if folder.name == "templates" or (folder / "__init__.py").exists():
            shutil.copytree(folder, tmp_path / folder.name, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "locale").mkdir()
    subprocess.run(
        [sys.executable, "-m", "django", "makemessages", "-l", "zh_Hans"],
        cwd=tmp_path,
        env={"PATH": str(Path(shutil.which("xgettext")).parent)},
        check=True,
    )

    def strings(root):
        return {(entry.msgctxt, entry.msgid) for entry in polib.pofile(root / CATALOGUE)}

    assert strings(tmp_path) == strings(ROOT), "Run scripts/update-translations."
