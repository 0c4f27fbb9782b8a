"""Adds a small model of each recipe, in today's format, with its answers: python tests/models/make.py

Files that exist are never replaced: they stand for the models that people have saved.
"""

import json
from pathlib import Path

import numpy as np

import gesteme
from gesteme import Recording, Video, recipes, synthetic
from gesteme.storage import FORMAT_VERSION

SIGNALS = ["hoist", "slew_left"]
FOLDER = Path(__file__).parent


def views(recording):
    """The arrays that each kind of model reads, at 15 Hz."""
    slow = Recording(recording.values[::2].round(3), names=recording.names, rate=15)
    pictures = np.array(list(synthetic.render(slow, (48, 36))))[..., 1]
    return {"points": slow.values, "channels": slow.values[:, [7, 11]].reshape(-1, 6), "pictures": pictures}


def as_clip(view, values):
    names = {"points": synthetic.perform("stop").names, "channels": [f"{s}_{a}" for s in "ab" for a in "xyz"]}
    return Video.from_array(values, rate=15) if view == "pictures" else Recording(values, None, names[view], rate=15)


def answers(model, clip):
    events = model.spot(clip)
    return {"events": [list(event) for event in events], "chances": model.predict_proba([clip])[0].tolist()}


MODELS = {
    "auto": ("points", recipes.Auto()),
    "auto-channels": ("channels", recipes.Auto()),
    "auto-video": ("pictures", recipes.Auto()),
    "laban": ("points", recipes.Laban(size=8)),
    "gestemes": ("points", recipes.Gestemes()),
    "angles": ("points", recipes.Angles()),
    "pseudo3d": ("pictures", recipes.Pseudo3D()),
    "moments": ("pictures", recipes.Moments()),
}

if __name__ == "__main__":
    if not (FOLDER / "input.npz").exists():
        np.savez_compressed(FOLDER / "input.npz", **views(synthetic.make_routine(SIGNALS, fidget=False)[0]))
    data, given = synthetic.make_dataset(3, 2, SIGNALS), np.load(FOLDER / "input.npz")
    examples = [views(clip) for clip in data]
    for name, (view, recipe) in MODELS.items():
        path = FOLDER / f"{name}-{FORMAT_VERSION}.gesteme"
        if not path.exists():
            gesteme.Recognizer(recipe).fit([as_clip(view, each[view]) for each in examples], data.labels).save(path)
            found = answers(gesteme.load_model(path), as_clip(view, given[view]))
            path.with_suffix(".json").write_text(json.dumps({"view": view, **found}) + "\n")
