"""What the page's requests do to the files."""

import unicodedata
import warnings

import numpy as np
import pytest

import gesteme
from gesteme.errors import GestemeError
from gesteme.formats import write_recording
from gesteme.synthetic import perform, write_video

TEN_SECONDS = "time,pitch,roll\n" + "".join(f"{frame / 10},{frame},{frame % 7}\n" for frame in range(100))
LABELS = (
    "\ufeffparticipant,File,gesture,start,end,note,split\r\n"
    'ann,a.csv,wave,1.50,2.0,"slow, 007",test\r\n'
    "bo,b.csv,nod,,,0010,train\r\n"
)


@pytest.fixture
def labelled(folder):
    for name in ("a.csv", "b.csv"):
        (folder / name).write_text(TEN_SECONDS)
    (folder / "labels.csv").write_bytes(LABELS.encode())
    return folder / "labels.csv"


def segments(studio, file):
    return studio.get("/api/segments", params={"file": file}).json()


def edit(studio, before=None, after=None):
    return studio.post("/api/edit", json={"changes": [{"before": before, "after": after}]})


def rows(folder):
    with warnings.catch_warnings(action="ignore"):
        data = gesteme.load_dataset(folder)
    found = zip(data.columns["file"], data.labels, data, strict=True)
    return sorted((file, label, clip.excerpt.start, round(clip.excerpt.end, 6)) for file, label, clip in found)


def test_an_edit_changes_one_cell_and_nothing_else(labelled, studio):
    (row,) = segments(studio, "a.csv")
    edit(studio, row, row | {"end": 3.25})
    assert labelled.read_bytes().decode() == LABELS.replace("2.0", "3.25")


def test_a_new_segment_takes_the_person_and_split_of_its_recording(labelled, studio):
    edit(studio, after={"file": "a.csv", "label": "=1+1", "start": 0, "end": 10})
    assert labelled.read_text().splitlines()[2] == "ann,a.csv,'=1+1,0,10,,test"
    assert ("a.csv", "=1+1", 0, 10) in rows(labelled)


def test_undoing_a_deletion_brings_back_the_extra_columns(labelled, studio):
    (row,) = segments(studio, "b.csv")
    edit(studio, before=row)
    assert "nod" not in labelled.read_text()
    edit(studio, after=row)
    assert labelled.read_bytes().decode() == LABELS


def test_edits_from_two_tabs_and_an_editor_merge_unless_they_collide(labelled, studio):
    (first,), (second,) = segments(studio, "a.csv"), segments(studio, "b.csv")
    edit(studio, first, first | {"label": "hello"})
    labelled.write_bytes(labelled.read_bytes().replace(b"0010", b"checked"))
    assert edit(studio, second, second | {"label": "yes"}).status_code == 200
    assert edit(studio, first, first | {"start": 1}).status_code == 409
    assert rows(labelled) == [("a.csv", "hello", 1.5, 2), ("b.csv", "yes", 0, 10)]
    assert "checked" in labelled.read_text()


@pytest.mark.parametrize(
    "fields",
    [
        {"label": " "},
        {"label": "two\nlines"},
        {"start": -1},
        {"end": 11},
        {"end": None},
        {"start": 2, "end": 1},
        {"start": 1.01, "end": 1.02},
        {"file": "absent.csv"},
    ],
)
def test_no_edit_can_make_the_data_set_unreadable(labelled, studio, fields):
    response = edit(studio, after={"file": "a.csv", "label": "wave", "start": 4, "end": 5} | fields)
    assert response.status_code == 400
    assert labelled.read_bytes().decode() == LABELS


@pytest.mark.parametrize("label", ['a, "b"; c|d', "007", "NA", "'=x", "# one", "👋 e\u0301"])
def test_the_library_reads_back_any_name(folder, studio, label):
    studio.post("/api/upload", params={"name": "a.csv", "label": label}, content=TEN_SECONDS)
    assert rows(folder) == [("a.csv", unicodedata.normalize("NFC", label), 0, 10)]


def test_rows_that_differ_only_in_extra_columns_stay_apart(folder, studio):
    text = "file,label,rater\na.csv,wave,ann\na.csv,wave,bo\n"
    (folder / "a.csv").write_text(TEN_SECONDS)
    (folder / "labels.csv").write_text(text)
    studio.post("/api/restore", json={"id": studio.post("/api/delete", json={"file": "a.csv"}).json()})
    assert (folder / "labels.csv").read_text() == text
    edit(studio, before=segments(studio, "a.csv")[1])
    assert (folder / "labels.csv").read_text() == "file,label,rater\na.csv,wave,ann\n"


def test_renaming_changes_every_row_but_never_merges(labelled, studio):
    assert studio.post("/api/rename", json={"old": "wave", "new": "nod"}).status_code == 400
    studio.post("/api/rename", json={"old": "wave", "new": "hello"})
    assert labelled.read_bytes().decode() == LABELS.replace("wave", "hello")


def test_a_deleted_recording_comes_back_after_a_restart_even_if_its_name_is_taken(labelled, folder, open_studio):
    open_studio().post("/api/delete", json={"file": "a.csv"})
    assert rows(folder) == [("b.csv", "nod", 0, 10)]
    (folder / "a.csv").write_text("another")
    studio = open_studio()
    (deleted,) = studio.get("/api/state").json()["trash"]
    assert studio.post("/api/restore", json={"id": deleted["id"]}).json() == "a-2.csv"
    assert 'ann,a-2.csv,wave,1.5,2,"slow, 007",test' in labelled.read_text()
    assert ((folder / "a.csv").read_text(), (folder / "a-2.csv").read_text()) == ("another", TEN_SECONDS)
    assert studio.post("/api/restore", json={"id": deleted["id"]}).status_code == 400


def test_the_rows_of_a_missing_recording_can_be_deleted(labelled, folder, open_studio):
    (folder / "a.csv").unlink()
    studio = open_studio()
    assert "not in the folder any more" in studio.get("/api/clip?file=a.csv").json()["error"]
    studio.post("/api/delete", json={"file": "a.csv"})
    assert rows(folder) == [("b.csv", "nod", 0, 10)]


@pytest.mark.parametrize(
    "files",
    [
        {"wave/a.csv": TEN_SECONDS, "nod/a.csv": TEN_SECONDS},
        {"a.csv": TEN_SECONDS, "a.txt": "1.0\t2.0\twave\n"},
        {"a.csv": TEN_SECONDS, "labels.csv": "file;label;start_ms;end_ms\nA;wave;1000;2000\n"},
        {"a.csv": TEN_SECONDS, "labels.csv": "file,label,start,duration\na.csv,wave,3,2\n"},
        {"a.csv": TEN_SECONDS, "labels.tsv": "file\tlabel\na.csv\twave\n"},
    ],
)
def test_labels_in_any_other_form_survive_the_first_change(folder, open_studio, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    before = [row[1:] for row in rows(folder)]
    open_studio().post("/api/upload?name=z.csv&label=new", content=TEN_SECONDS)
    assert [row[1:] for row in rows(folder)] == [*before, ("new", 0, 10)]
    assert set(files.values()) <= {path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_labels_that_cannot_be_read_are_not_replaced(folder, open_studio):
    (folder / "labels.csv").write_text("who,what\nann,wave\n")
    with pytest.raises(GestemeError, match="'file' column"):
        open_studio()


def test_uploads_get_safe_unused_names(folder, studio):
    names = ["a.csv", "a.csv", "../.b.csv", "labels.csv", "NUL.csv"]
    added = [studio.post("/api/upload", params={"name": name}, content=TEN_SECONDS).json() for name in names]
    assert added == ["a.csv", "a-2.csv", "b.csv", "labels_1.csv", "NUL_1.csv"]
    assert {path.name for path in folder.glob("*.csv")} == {*added, "labels.csv"}


def test_an_upload_that_cannot_be_read_leaves_nothing(folder, studio):
    error = studio.post("/api/upload?name=film.mp4", content=b"no video").json()["error"]
    assert error.startswith("film.mp4: ")
    assert not [path for path in folder.rglob("*") if path.is_file()]


def test_an_upload_keeps_its_own_label_column(folder, studio):
    text = "time,pitch,label\n" + "".join(f"{n / 10},{n},{'wave' if 20 <= n < 40 else ''}\n" for n in range(100))
    studio.post("/api/upload?name=a.csv&label=nod", content=text)
    assert rows(folder) == [("a.csv", "wave", 2, 4)]


def test_frames_for_drawing_are_upright_with_gaps_as_null(folder, studio):
    take = perform("stop")
    values = take.values[..., [0, 2, 1]] * [1, -1, 1]  # z is up
    values[3] = np.nan
    write_recording(folder / "a.csv", gesteme.Recording(values, names=take.names))
    head = studio.get("/api/clip?file=a.csv").json()["figure"]["names"].index("head")
    frames = studio.get("/api/frames?file=a.csv&start=0.05&seconds=0.1").json()["frames"]
    assert frames[0][2 * head : 2 * head + 2] == pytest.approx(take.values[2, take.names.index("head"), :2])
    assert (len(frames), set(frames[1])) == (3, {None})


def test_chunks_of_a_video_hold_each_frame_once(folder, studio):
    take = perform("stop")
    write_video(folder / "a.mp4", take, (64, 48))
    chunks = [studio.get(f"/api/frames?file=a.mp4&start={start}&seconds=1").json() for start in range(6)]
    np.testing.assert_allclose(np.concatenate([chunk["times"] for chunk in chunks]), take.times, atol=1e-6)


def test_activity_rises_where_the_movement_is(folder, studio):
    pitch = np.clip(np.arange(300), 120, 180)[:, None]
    write_recording(folder / "a.csv", gesteme.Recording(pitch, names=["pitch"]))
    levels = np.array(studio.get("/api/activity?file=a.csv").json())
    assert (np.flatnonzero(levels > 50)[[0, -1]] / len(levels)).tolist() == pytest.approx([0.4, 0.6], abs=0.02)
