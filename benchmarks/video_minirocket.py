"""MiniRocket's accuracy on the clips and folds that video.py hands over. It needs aeon, and not gesteme."""

import sys

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier

with np.load(sys.argv[1]) as given:
    series, labels, folds = given["series"], given["labels"], given["folds"]
right = [
    MiniRocketClassifier(random_state=0).fit(series[train], labels[train]).predict(series[test]) == labels[test]
    for train, test in folds
]
print(np.concatenate(right).mean())
