"""The manual names every setting and command, and its links lead somewhere."""

import re
from argparse import _SubParsersAction
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class
from django.core.management.base import BaseCommand

from pingjiao.cli import COMMANDS

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
MANUAL = "\n".join(page.read_text() for page in PAGES)
APPS = {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"tests", "benchmarks"}
SOURCE = "\n".join(path.read_text() for app in APPS for path in (ROOT / app).rglob("*.py"))
SETTING = r"\b(?:PINGJIAO_[A-Z_]*[A-Z]|DATABASE_URL|REDIS_URL|WEB_CONCURRENCY)\b"


def test_the_settings_in_the_manual_are_those_that_the_product_reads():
    documented = set(re.findall(SETTING, "\n".join(re.findall(r"^\| `[^|]*\|", MANUAL, re.MULTILINE))))
    assert documented - {"PINGJIAO_SCREENSHOTS"} == set(re.findall(SETTING, SOURCE))


def test_the_usage_lists_every_command():
    ours = {name.replace("_", "-") for name, app in get_commands().items() if app in APPS}
    assert ours == COMMANDS.keys()


def options_of(parser):
    for action in parser._actions:
        yield from (option for option in action.option_strings if option.startswith("--"))
        if isinstance(action, _SubParsersAction):
            for subparser in action.choices.values():
                yield from options_of(subparser)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_and_its_options_are_documented(command):
    name = command.replace("-", "_")
    parser = load_command_class(get_commands()[name], name).create_parser("pingjiao", command)
    own = set(options_of(parser)) - set(options_of(BaseCommand().create_parser("pingjiao", command)))
    assert f"pingjiao {command}" in MANUAL
    assert {option for option in own if not re.search(rf"{option}(?![\w-])", MANUAL)} == set()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
