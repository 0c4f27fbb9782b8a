"""MiniRocket on the clips and folds that a benchmark hands over. It needs aeon, and not gesteme."""

import json
import sys
import timeit

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier

with np.load(sys.argv[1]) as given:
    series, labels, folds = given["series"], given["labels"], given["folds"]
right = []
for train, test in folds:
    model = MiniRocketClassifier(random_state=0).fit(series[train], labels[train])
    right.append(model.predict(series[test]) == labels[test])
one_clip = min(timeit.repeat(lambda: model.predict(series[:1]), number=20, repeat=5)) / 20
print(json.dumps({"accuracy": np.concatenate(right).mean(), "one_clip": one_clip}))
