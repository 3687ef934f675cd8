"""Networks and their training, in NumPy and SciPy. Start at `fitting.fit`."""

import os

# SciPy loads its BLAS on first use. With several threads on a busy machine, L-BFGS-B is many times slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
