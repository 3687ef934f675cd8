"""Registers publishing as a job."""

from common import jobs
from scoring.publication import results

jobs.handles(results.JOB_KIND)(results.run_publication)
