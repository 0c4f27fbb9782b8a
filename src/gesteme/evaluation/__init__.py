"""Honest figures: folds, metrics and studies. The HTML report is in `gesteme.evaluation.report`."""

from gesteme.evaluation.classification import Evaluation, evaluate
from gesteme.evaluation.comparison import compare, sweep
from gesteme.evaluation.frames import FrameEvaluation, evaluate_frames, label_frames
from gesteme.evaluation.spotting import SpottingEvaluation, evaluate_spotting, match_events
from gesteme.evaluation.studies import angles_grid, feature_components, fewest_joints, subset_study

__all__ = [
    "Evaluation",
    "FrameEvaluation",
    "SpottingEvaluation",
    "angles_grid",
    "compare",
    "evaluate",
    "evaluate_frames",
    "evaluate_spotting",
    "feature_components",
    "fewest_joints",
    "label_frames",
    "match_events",
    "subset_study",
    "sweep",
]
