"""What an upgrade must not change, as seen from outside: exports, predictions and published pages' figures."""

import csv
import io
import json
import re
from pathlib import Path

from lxml import html

RELEASE = Path(__file__).with_name("0.1.0")
SAMPLES = Path(__file__).parents[1] / "nnmodel" / "data" / "simulated-expert-10.csv"
# One process runs them all, since starting the command takes far longer than an export.
RUN_COMMANDS = """
import io, json
from django.core.management import call_command
outputs = {line: io.StringIO() for line in %r}
for line, output in outputs.items():
    call_command(*(%r if word == "SAMPLES" else word for word in line.split()), stdout=output)
print(json.dumps({line: output.getvalue() for line, output in outputs.items()}))
"""


def outputs(site, lines):
    return json.loads(site.run("shell", "-v0", "-c", RUN_COMMANDS % (list(lines), str(SAMPLES))))


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def response_over_time(visitor, path):
    """The rates in the dashboard's panel. They are counts of the round, and no part of a publication."""
    texts = html.fromstring(visitor.get(path).text).xpath("//*[@id='response']//text()")
    return [float(rate) for rate in re.findall(r"([\d.]+)%", " ".join(texts))]


def figures(visitor, path):
    """The decimals and percentages in the page's text. Charts' axes are no figures."""
    page = visitor.get(path)
    assert page.status == 200, path
    texts = html.fromstring(page.text).xpath("//main//text()[not(ancestor::svg or ancestor::script)]")
    return sorted(set(re.findall(r"\d+\.\d+|\d+%", " ".join(texts))))
