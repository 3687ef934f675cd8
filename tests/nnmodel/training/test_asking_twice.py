from django.core.files.uploadedfile import SimpleUploadedFile

from nnmodel.datasets.recipes import Origin, Recipe
from nnmodel.models import Source, StoredModel
from nnmodel.training import training_jobs
from tests.nnmodel.classes import run_jobs


def send(office, rows):
    file = SimpleUploadedFile("t.csv", "\n".join(["x,y", *(f"{n},{n}" for n in range(rows))]).encode())
    return training_jobs.start(Origin(Source.FILE, target="y"), [Recipe("m")], office, file)


def test_a_table_that_is_sent_twice_gives_one_model(office):
    first, again, other = send(office, 12), send(office, 12), send(office, 13)
    training_jobs.delete_spent_uploads()
    run_jobs()

    assert first == again != other
    assert sorted(model.validation.samples for model in StoredModel.objects.all()) == [12, 13]
