"""`scripts/install` on a project with one dependency, whose lock file names an index that has gone."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[3]
UV = shutil.which("uv") or ROOT / ".tools" / "bin" / "uv"
WHEEL = "sample-1-py3-none-any.whl"
PROJECT = '[project]\nname = "trial"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["sample"]\n'


def make_index(folder, code="pass"):
    (folder / "sample").mkdir(parents=True)
    with ZipFile(wheel := folder / "sample" / WHEEL, "w") as zipped:
        zipped.writestr("sample.py", code)
        zipped.writestr("sample-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: sample\nVersion: 1\n")
        zipped.writestr("sample-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        zipped.writestr("sample-1.dist-info/RECORD", "")
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    wheel.with_name("index.html").write_text(f'<a href="{WHEEL}#sha256={digest}">{WHEEL}</a>')
    return folder


@pytest.fixture
def install(tmp_path):
    project = tmp_path / "project"
    (project / "scripts").mkdir(parents=True)
    shutil.copy(ROOT / "scripts" / "install", project / "scripts")
    (project / "pyproject.toml").write_text(PROJECT)
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "UV_"))}
    plain |= {"UV_OFFLINE": "1", "UV_NO_CACHE": "1", "PYTHON": sys._base_executable}
    plain["PATH"] = f"{Path(UV).parent}:{plain['PATH']}"
    origin = make_index(tmp_path / "origin")
    lock = [UV, "lock", "--default-index", origin.as_uri(), "--python", sys.executable]
    subprocess.run(lock, cwd=project, env=plain, check=True)
    origin.rename(tmp_path / "mirror")

    def run(**settings):
        script = project / "scripts" / "install"
        finished = subprocess.run(script, env=plain | settings, capture_output=True, text=True)
        return finished.stderr, finished.returncode == 0 and any(project.glob(".venv/**/sample.py"))

    return run


@pytest.mark.parametrize(
    ("variable", "file"),
    [
        ("PIP_INDEX_URL", None),
        ("UV_DEFAULT_INDEX", None),
        ("PIP_CONFIG_FILE", "[global]\nindex-url = %s\n"),
        ("UV_CONFIG_FILE", '[[index]]\nurl = "%s"\ndefault = true\n'),
    ],
)
def test_packages_come_from_the_mirror_that_pip_or_uv_is_set_to(install, tmp_path, variable, file):
    value = (tmp_path / "mirror").as_uri()
    settings = {"PIP_CONFIG_FILE": os.devnull, variable: value}
    if file:
        (tmp_path / "settings").write_text(file % value)
        settings[variable] = str(tmp_path / "settings")
    messages, is_installed = install(**settings)
    assert is_installed, messages


def test_a_mirror_that_serves_another_file_is_refused(install, tmp_path):
    messages, is_installed = install(PIP_INDEX_URL=make_index(tmp_path / "other", "changed = 1").as_uri())
    assert (is_installed, "Hash mismatch" in messages) == (False, True)
