PASSWORD = "benchmark"


def line(work: str, measured: float, unit: str, target: float | None = None, note: str = "") -> None:
    goal = f"target {target:g}" if target else ""
    print(f"{work:<58}{measured:>9.2f} {unit:<10}{goal:<13}{note}", flush=True)
