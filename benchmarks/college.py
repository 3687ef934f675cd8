"""The simulated college that the suites work on."""

from accounts.models import RoleName
from benchmarks.measuring import measured, peak_mb
from benchmarks.report import PASSWORD, Figure, Unit, say
from pingjiao import database
from pingjiao.demo import building, college


def account(role: str) -> str:
    return college.ACCOUNTS[RoleName(role)]


def build(size: str, seed: int) -> list[Figure]:
    with measured() as cost:
        database.migrate()
        if building.built_size() == size:
            say("Using the demo college that this database holds, whatever its seed.")
            return []
        building.build(size, PASSWORD, say, seed)
    return [Figure("pingjiao demo", cost.seconds, Unit.SECONDS, None, cost.queries, peak_mb(), covers="demo")]
