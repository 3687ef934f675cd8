from common import jobs
from scoring import results

jobs.handles(results.JOB_KIND)(results.run_publication)
