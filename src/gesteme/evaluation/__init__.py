"""Honest figures: folds, metrics and reports."""

from gesteme.evaluation.classification import Evaluation
from gesteme.evaluation.evaluate import evaluate

__all__ = ["Evaluation", "evaluate"]
