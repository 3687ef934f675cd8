"""Ratings that were collected elsewhere: on paper, on a survey site or in earlier years.

They share one closed, counting round per term and questionnaire name. Call `check` outside the transaction,
and `store` inside.
"""

from evaluation.imported.destination import Counts, Form, FormFaults, Target
from evaluation.imported.storing import check, store

__all__ = ["Counts", "Form", "FormFaults", "Target", "check", "store"]
