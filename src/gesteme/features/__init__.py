"""Frames in, frames out. Each step is written once and serves files and live input alike."""

from gesteme.features.linear import Affine, Standardize
from gesteme.features.step import Pipeline, Step

__all__ = ["Affine", "Pipeline", "Standardize", "Step"]
