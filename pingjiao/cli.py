"""The `pingjiao` command: `manage.py` that also keeps the embedded database up to date."""

import locale
import os
import signal
import sys

import django
from django.conf import settings
from django.core.management import execute_from_command_line
from django.utils import translation

from pingjiao import storage
from pingjiao.database import migrate

# The product's own verbs, which work on first use. Django's built-in commands are left as they are.
VERBS = {
    "serve": "run the web server, a worker and the scheduler",
    "demo": "serve a simulated college",
    "import": "load people, a questionnaire, a roster, marks, ratings or rules from a file",
    "score": "compute a term's draft results",
    "export": "write scores and other tables as CSV or xlsx",
    "model": "train a network, or predict with one",
    "activation-code": "print a one-time code with which a person sets a new password",
}


def main() -> None:
    arguments = sys.argv[1:]
    verb = arguments[0] if arguments else "help"
    if verb in ("help", "-h", "--help") and len(arguments) < 2:
        sys.stdout.write(_usage())
        return

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pingjiao.settings")
    # The matrices are small: extra BLAS threads only take cores away from the web workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if verb == "demo" and not os.environ.get("PINGJIAO_DATA_DIR"):
        os.environ["PINGJIAO_DATA_DIR"] = str(storage.default_folder(storage.DEMO))
    if verb in ("export", "model"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` ends the output without a traceback.

    try:
        django.setup()
    except OSError as error:
        sys.exit(
            f"Cannot use the data folder: {error}. Set PINGJIAO_DATA_DIR to a folder that you can write to."
        )
    if verb == "--version":
        sys.stdout.write(f"{settings.VERSION}\n")
        return
    translation.activate(_language())
    if verb in VERBS and settings.IS_EMBEDDED:
        migrate()
    execute_from_command_line(
        ["pingjiao", *(word.replace("-", "_") for word in arguments[:1]), *arguments[1:]]
    )


def _language() -> str:
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return "zh-hans" if locale.normalize(name).startswith("zh") else "en"


def _usage() -> str:
    verbs = "".join(f"  {verb:<17}{purpose}\n" for verb, purpose in VERBS.items())
    return f"usage: pingjiao COMMAND ...\n\n{verbs}\n`pingjiao COMMAND --help` explains each one.\n"
