from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from campus import terms
from campus.models import Term
from common.commands import Verb, read_file
from common.errors import Refusal
from common.sheets.writing import plain_csv
from nnmodel import cards, sample_files, stored_models, training, wording
from nnmodel.engine.fitting import Progress
from nnmodel.engine.presets import DEFAULT_PRESET, PRESETS
from nnmodel.models import Source, StoredModel
from nnmodel.training import Recipe


class Command(Verb):
    help = "Train a network on a file or on a term's ratings, or predict for a file's rows."
    run_shown = 0

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        _add_training_arguments(actions.add_parser("train", help="train a model and store it"))
        predict = actions.add_parser("predict", help="write FILE as CSV, with predicted, low and high added")
        predict.add_argument("name", metavar="NAME", help="the model; its newest version is used")
        predict.add_argument("file", metavar="FILE", help="a table with the columns that it was trained on")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "train":
            self.summarise(self.train(options))
        else:
            self.predict(stored_models.find(options["name"]), options["file"])

    def train(self, options: dict[str, Any]) -> StoredModel:
        recipe = Recipe(options["name"], options["preset"], options["seed"])
        file, target = options["file"], options["target"]
        if file is None:
            if target is not None:
                raise Refusal(_("--target goes with a file. A term's target is the experts' overall answer."))
            chosen = Term.objects.all() if options["all_terms"] else [terms.find(options["term"])]
            return training.train_on_terms(list(chosen), recipe, on_progress=self.show_progress)
        if not target:
            raise Refusal(_("Name the column to predict, with --target."))
        samples = sample_files.training_set(read_file(file), file, target)
        return training.store(samples, training.fit(samples, recipe, self.show_progress), recipe, None)

    def show_progress(self, progress: Progress) -> None:
        if progress.run != self.run_shown:
            self.run_shown = progress.run
            self.say(wording.stage(progress.run, progress.runs))

    def summarise(self, model: StoredModel) -> None:
        card = cards.card(model)
        self.say("")
        self.say(_("Stored the model %(model)s.") % {"model": model})
        self.say(card.verdict.text)
        for method, error in card.errors:
            self.say(f"  {error:>9}  {method}")
        inputs = _("Inputs: %(names)s") % {"names": "; ".join(card.inputs)}
        for line in (card.method, card.interval, card.stop, inputs, *card.treatment):
            self.say(line)
        if model.is_in_use:
            self.say(_("It is now in use. Its predictions are advice, never part of a grade."))

    def predict(self, model: StoredModel, file: str) -> None:
        table = sample_files.predict(model, read_file(file), file)
        self.stdout.write(plain_csv(table.headers, table.rows), ending="")
        card = cards.card(model)
        self.say(_("Predicted with the model %(model)s.") % {"model": model})
        if model.source == Source.CLASS_PROFILE:
            self.say(_("It reads each indicator as the class's mean in points out of 100."))
        for line in (card.verdict.text, card.interval, *table.cautions):
            self.say(line)


def _add_training_arguments(train: ArgumentParser) -> None:
    source = train.add_mutually_exclusive_group(required=True)
    source.add_argument("file", metavar="FILE", nargs="?", help="a table with one sample in each row")
    source.add_argument("--term", help="learn the experts' verdicts from this term's student ratings")
    source.add_argument("--all-terms", action="store_true", help="the same, from every term")
    train.add_argument("--target", metavar="COLUMN", help="the column of FILE to predict")
    train.add_argument("--name", required=True, help="a name in use gets its next version")
    train.add_argument(
        "--preset", default=DEFAULT_PRESET.name, help=f"{', '.join(PRESETS)} (default: %(default)s)"
    )
    train.add_argument("--seed", type=int, default=0, help="the same seed gives the same model (default: 0)")
