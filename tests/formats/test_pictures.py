from xml.etree import ElementTree

import numpy as np
import pytest
from formats.samples import body
from matplotlib.figure import Figure

from gesteme.errors import GestemeError
from gesteme.figures.files import save_figure
from gesteme.figures.recording import recording_figure
from gesteme.figures.skeleton import draw_pose
from gesteme.figures.timeline import timeline_figure
from gesteme.motion import Event, Recording, layout_of
from gesteme.motion.roles import BODY_ROLES

pytestmark = pytest.mark.filterwarnings("error")


def test_a_body_has_nineteen_bones():
    axes = Figure().subplots()
    draw_pose(axes, body()[0], layout_of(BODY_ROLES))
    assert len(axes.collections[0].get_segments()) == 19


def test_a_body_is_drawn_upright_whatever_its_axes():
    panel = recording_figure(Recording(body()[..., [0, 2, 1]] * [1, 1, -1], names=BODY_ROLES)).axes[0]
    assert panel.get_ylabel() == "-z up, x across"
    assert np.argmax(panel.collections[1].get_offsets()[:, 1]) == BODY_ROLES.index("head")


@pytest.mark.parametrize("shape", [(1, 2), (40, 2), (1, 2, 2), (3, 2, 3)])
@pytest.mark.parametrize("value", [1, np.nan])
def test_odd_recordings_and_names_can_be_drawn(tmp_path, shape, value):
    save_figure(
        recording_figure(Recording(np.full(shape, value), names=[r"$\bad{$", "_波"], source="$x^$.csv")),
        tmp_path / "a.png",
    )
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_unknown_picture_format(tmp_path):
    with pytest.raises(GestemeError, match=r"\.png"):
        save_figure(recording_figure(Recording(body())), tmp_path / "a.csv")


def test_a_timeline_of_any_label_and_file_name_is_a_sound_svg(tmp_path):
    name = "caf\udce9.csv"
    save_figure(timeline_figure({name: [Event("\x1b[31m<b>wave", 0, 1)]}, {name: 2}), tmp_path / "a.svg")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")
