import datetime
import re
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from formats.samples import body, deeplabcut, hand, kinect2_csv, long_hands, quietly, text, tidy, with_last
from numpy.testing import assert_allclose, assert_array_equal

from gesteme.errors import GestemeError, GestemeWarning
from gesteme.formats import load, load_recording, parse_options, trackers, understand_header
from gesteme.motion.roles import BODY_ROLES, HAND_ROLES

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "time,acc_x,acc_y,acc_z\n0.0,1.5,-2.25,3.0\n0.02,4.5,,6.0\n0.04,7.5,8.0,-9.5\n"
VALUES = [[1.5, -2.25, 3], [4.5, np.nan, 6], [7.5, 8, -9.5]]
HEADER, *ROWS = CLEAN.splitlines()


def timed(name, times):
    return text(
        [[name, "acc_x", "acc_y", "acc_z"], *([t, *row.split(",")[1:]] for t, row in zip(times, ROWS, strict=True))]
    )


SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "spaces": "# " + CLEAN.replace(",,", ",nan,").replace(",", "   "),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Wrist sensor, trial 3\nFile,left.csv\nRate,50\n\n" + CLEAN,
    "padded title": "Wrist sensor,,,\nRate,50,,\n,,,\n" + CLEAN,
    "group row": ",Sensor,,\n" + CLEAN,
    "units row": "\n".join([HEADER, "s,g,g,g", *ROWS]),
    "dashes for units": "\n".join([HEADER, "-,-,-,-", *ROWS]),
    "empty rows": "\n".join([HEADER, ROWS[0], "", "  ", ",,,", *ROWS[1:], ",,,", "", ""]),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "\n".join([HEADER, *(row + "," for row in ROWS)]),
    "padding": CLEAN.replace(",", " , "),
    "missing as words": CLEAN.replace(",,", ",N/A,"),
    "minus sign": CLEAN.replace("-", "\u2212"),
    "index": text([["", HEADER], *enumerate(ROWS)]),
    "saved index": text([["Unnamed: 0", HEADER], *enumerate(ROWS)]),
    "time as index": CLEAN.removeprefix("time"),
    "bookkeeping": text([["Frame", "id", "Label", HEADER], *([at, at, 1, row] for at, row in enumerate(ROWS))]),
    "reversed": text(line.split(",")[::-1] for line in CLEAN.splitlines()),
    "milliseconds": timed("Time (ms)", [500, 520, 540]),
    "milliseconds in a units row": timed("Time", [0, 20, 40]).replace("\n", "\nms,g,g,g\n", 1),
    "milliseconds since 1970": timed("timestamp", [1700000000000, 1700000000020, 1700000000040]),
    "minutes and seconds": timed("time", ["0:59.98", "1:00.00", "1:00.02"]),
    "midnight": timed("time", ["2024-02-29T23:59:59.98Z", "2024-03-01T00:00:00Z", "2024-03-01T00:00:00.02Z"]),
    "noon": timed("Date", ["1/2/2024 11:59:59.98 AM", "1/2/2024 12:00:00 PM", "1/2/2024 12:00:00.02 PM"]),
}


@pytest.mark.parametrize("form", SAME)
def test_a_table_reads_the_same_however_it_was_saved(write, form):
    recording = load(write("imu.CSV", SAME[form]))
    assert recording.names == ("acc_x", "acc_y", "acc_z")
    assert_array_equal(recording.values, VALUES)
    assert_allclose(recording.times, [0, 0.02, 0.04], atol=1e-9)


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["A title"], [], HEADER.split(",")):
        book.active.append(row)
    for at, row in enumerate(VALUES):
        book.active.append([datetime.time(9, 0, 0, 20000 * at), *(None if np.isnan(v) else v for v in row)])
    book.save(tmp_path / "imu.xlsx")
    recording = load(tmp_path / "imu.xlsx")
    assert_array_equal(recording.values, VALUES)
    assert_allclose(recording.times, [0, 0.02, 0.04])
    book.create_sheet("Cover", 0).append(["Recorded on", "Monday"])
    book.save(tmp_path / "imu.xlsx")
    with pytest.warns(GestemeWarning, match="only the sheet 'Sheet'"):
        assert_array_equal(load(tmp_path / "imu.xlsx").values, VALUES)


@pytest.mark.parametrize(
    ("contents", "message", "options", "first_row"),
    [
        ("time\tforce\n0\t1,234\n1\t2,500\n", r"line 2: '1,234'.*--read decimal=", {"decimal": "."}, [1234]),
        ("time\tforce\n0\t1,234\n1\t2,500\n", r"line 2: '1,234'.*--read decimal=", {"decimal": ","}, [1.234]),
        ("time;a;b\n0;1.234;0,5\n1;2.500;0,7\n", r"line 2: '1.234'.*--read decimal=", {"decimal": ","}, [1234, 0.5]),
        ("time;a\n0;1.234,5\n1;2,5\n", r"line 2: '1.234,5'.*--read decimal=", {"decimal": ","}, [1234.5]),
        ("time,°\n0,1\n1,2\n".encode("cp1252"), "not UTF-8.*--read encoding=", {"encoding": "cp1252"}, [1]),
        ("time,a\n" + "5,1\n" * 4 + "6,2\n" * 4, "line 3: many rows share.*ignore=", {"ignore": "time"}, [1]),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(write, contents, message, options, first_row):
    path = write("a.csv", contents)
    with pytest.raises(GestemeError, match=message):
        quietly(load, path)
    assert quietly(load, path, **options).values[0].tolist() == first_row


@pytest.mark.parametrize(("step", "unit"), [(20, "milliseconds"), (20_000, "microseconds"), (2e7, "nanoseconds")])
def test_a_guessed_time_unit_is_said(write, step, unit):
    path = write("a.csv", timed("time", np.arange(3) * step))
    with pytest.warns(GestemeWarning, match=f"{unit}.*--read time_unit="):
        assert load(path).rate == pytest.approx(50)
    assert load(path, time_unit="us").times[1] == step / 1e6


def test_frame_numbers_take_the_rate(write):
    path = write("a.csv", timed("Frame", [10, 11, 13]))
    with pytest.warns(GestemeWarning, match="30 frames a second was assumed"):
        load(path)
    assert_allclose(load(path, rate=10).times, [0, 0.1, 0.3])


@pytest.mark.parametrize("ending", ["", ","])
def test_every_fault_is_reported_with_its_line(write, ending):
    rows = [HEADER, "0,1,2,3", "0.1,12,3", "", "0.2,1,2,30.3,1,2,3", "0.4,1,two,3", "0.5,inf,2,3", ",1,2,3", "1,1,2,3"]
    with pytest.raises(GestemeError) as error:
        load(write("a.csv", "".join(f"{row}{ending}\n" for row in rows)))
    assert re.findall(r"a\.csv, line (\d+)", str(error.value)) == ["3", "5", "6", "7", "8"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("time,a,b\n0,1,2\n0.1,12\n0.2,1,2\n", "line 3: 2 cells"),
        ("time,a,b\n0,0,1,5,2,5\n0,1,3,5,4,5\n", "line 2: 6 cells.*decimal commas"),
        ("time,a\n0,1\n0.2,2\n0.1,3\n", "line 4: 'time' goes back"),
        ("time,a,a\n0,1,2\n", "2 columns are named 'a'"),
        ("time,p_x,p_y,p_z,r_x,r_y\n0,1,2,3,4,5\n", "'r' has no z column"),
        ("time,a\n", "no rows"),
        ("", "is empty"),
        ('0.0 1 2\n0.1 3 "', "line 2.*not a number"),
        pytest.param("time,a\n0,1\n" + "1,1x\n" * 500, "stopped after 200 faults", id="many faults"),
        pytest.param("a " * 2**20, "limit of 1 MiB", id="long line"),
        ("time,a\n0,1e99\n", "beyond 1e"),
        ("file,label,start,end\na.csv,wave,1,2\n", "not a recording"),
        ("time,type,x,y,z\n" + "".join(f"0.{i},{'ab'[i % 2]},1,2,3\n" for i in range(9)), "alternate"),
        ("time,a\n0,1\n0.01,2\n0.02,3\n1e9,4\n", "over the limit"),
        ("time,a\n0,1\n1e-9,2\n", "outside the limits"),
        ("time,a\n01/02/2024 23:59:59.9,1\n02/02/2024 0:00:00,2\n", "line 3: the date changes"),
    ],
)
def test_refusals(write, contents, message):
    with pytest.raises(GestemeError, match=message):
        quietly(load, write("a.csv", contents))


@pytest.mark.parametrize(
    "pattern",
    ["{}_{axis}", "{camel}.{AXIS}", "{AXIS}_{}", "{camel} {AXIS} (m)", "{camel}{AXIS}", "{camel}.Position.{axis}"],
)
def test_spellings_of_point_columns(write, pattern):
    spelled = [
        pattern.format(role, camel=role.title().replace("_", ""), axis=axis, AXIS=axis.upper())
        for role in BODY_ROLES
        for axis in "xyz"
    ]
    recording = load(write("a.csv", text([spelled, *body().reshape(6, -1)])), rate=30)
    assert recording.layout.roles == BODY_ROLES
    assert_array_equal(recording.values, body())


@pytest.mark.parametrize(
    ("header", "shape"),
    [
        ("Time (s),Acceleration x (m/s^2),Acceleration y (m/s^2),Acceleration z (m/s^2),Absolute (m/s^2)", (4,)),
        ("Zeit (s),Beschleunigung x (m/s^2),Beschleunigung y (m/s^2),Beschleunigung z (m/s^2)", (3,)),
        ("t,ax,ay,az,gx,gy,gz", (6,)),
        ("time,wrist_acc_x,wrist_acc_y,wrist_acc_z,accx,accy,accz", (6,)),
        ("time,thumb,index,middle,ring,little,hand,T", (7,)),
        ("time,x,y", (1, 2)),
        ("time,paw_x,paw_y,paw_likelihood,tail_x,tail_y,tail_likelihood,label,confidence", (2, 2)),
    ],
)
def test_points_and_channels_are_told_apart(header, shape):
    columns = understand_header(header.split(","))
    assert (columns.time, columns.shape) == (0, shape)


def test_sensor_logger(write):
    rows = ([1700000000000000000 + 10**7 * at, 0.05 + 0.01 * at, 3, 2, 1] for at in range(3))
    recording = load(write("Accelerometer.csv", text([["time", "seconds_elapsed", "z", "y", "x"], *rows])))
    assert (recording.names, recording.values[0].tolist()) == (("x", "y", "z"), [1, 2, 3])
    assert recording.rate == pytest.approx(100)


def test_an_id_that_counts_rows_is_not_a_landmark(write):
    recording = load(write("a.csv", "id,time,x,y,z\n1,0,1,2,3\n2,0.1,4,5,6\n3,0.2,7,8,9\n"))
    assert recording.values.tolist() == [[1, 2, 3], [4, 5, 6], [7, 8, 9]]


@pytest.mark.parametrize("name", ["sample", "sample_id", "sequence"])
@pytest.mark.parametrize("counts", [False, True])
def test_a_numbering_of_rows_or_gestures_loses_no_frames(write, name, counts):
    header, *rows = tidy(body(frames=12)).splitlines()
    path = write("a.csv", text([[name, header], *([at if counts else 7, row] for at, row in enumerate(rows))]))
    assert_array_equal(load(path).values, body(frames=12))


def test_frames_that_share_a_number_are_not_merged_in_silence(write):
    with pytest.raises(GestemeError, match="check its frame numbers"):
        load(write("a.csv", re.sub(r"(?m)^0\.\d+", "1", tidy(body(frames=12))).replace("time", "frame")))


def test_options_leave_out_points_and_force_channels(write):
    path = write("a.csv", tidy(body()))
    assert load(path, ignore=["left_*", "HEAD"]).values.shape == (6, 11, 3)
    assert load(path, kind="channels").names[:2] == ("hip_center_x", "hip_center_y")


def test_mediapipe_wide_with_visibility_and_zero_filled_frames(write):
    cells = with_last(body(trackers.MEDIAPIPE_POSE), 0.9)
    cells[1, 15, 3], cells[2] = 0.05, 0
    header = ["class", *(f"{field}{number}" for number in range(1, 34) for field in "xyzv")]
    with pytest.warns(GestemeWarning, match="MediaPipe's pose"):
        recording = load(write("a.csv", text([header, *(["wave", *frame.ravel()] for frame in cells)])), rate=30)
    expected = body(trackers.MEDIAPIPE_POSE)
    expected[1, 15] = expected[2] = np.nan
    assert recording.names == trackers.MEDIAPIPE_POSE
    assert_array_equal(recording.values, expected)


def test_a_visibility_that_is_always_zero_means_nothing(write):
    header = [f"{role.upper()}_{field}" for role in HAND_ROLES for field in ("x", "y", "z", "visibility")]
    recording = load(write("a.csv", text([header, *with_last(hand(), 0).reshape(4, -1)])), rate=30)
    assert recording.kind == "hand"
    assert_array_equal(recording.values, hand())


def test_long_table_with_absent_frames(write):
    pose = body(trackers.MEDIAPIPE_POSE)[..., :2]
    rows = [[frame, number, *pose[frame, number]] for number in range(33) for frame in (0, 1, 4)]
    recording = quietly(load, write("a.csv", text([["Frame", "LandmarkID", "X", "Y"], *rows])))
    pose[2:4] = np.nan
    assert recording.kind == "body"
    assert_array_equal(recording.values, pose[:5])
    assert_allclose(recording.times, np.arange(5) / 30)


def test_long_table_of_two_hands(write):
    recording = quietly(load, write("a.csv", long_hands([0, 1]) + long_hands([3], ["Right"]).partition("\n")[2]))
    left, right = recording.layout.pick(recording.values, ["left_index_tip", "right_index_tip"])[..., 0].T
    assert_allclose(left, [*hand()[:2, 8, 0], np.nan, np.nan])
    assert_allclose(right - 0.3, [*hand()[:2, 8, 0], np.nan, hand()[3, 8, 0]])


def test_one_hand_whose_side_flickers_stays_one(write):
    contents = long_hands(range(8), ["Left"]).replace("\n3,Left", "\n3,Right")
    recording = quietly(load, write("a.csv", contents))
    assert recording.names == HAND_ROLES
    assert_allclose(recording.values, hand(8))


@pytest.mark.parametrize("renumbered", [False, True])
def test_rows_of_two_people(write, renumbered):
    near, far = body(), body() * 0.5 + [3, 0, 0]
    rows = []
    for frame in range(6):
        people = (far, near) if renumbered and frame % 2 else (near, far)
        rows += [[frame, number, *person[frame].ravel()] for number, person in enumerate(people)]
    path = write("a.csv", "frame,person_id" + tidy(near).splitlines()[0].removeprefix("time") + "\n" + text(rows))
    with pytest.warns(GestemeWarning, match="--read person=2"):
        assert_array_equal(load(path, rate=30).values, near)
    assert_array_equal(load(path, rate=30, person=2).values, far)
    with pytest.raises(GestemeError, match="no person 3"):
        load(path, rate=30, person=3)


@pytest.mark.parametrize("line_end", ["\n", "\r\r\n"])
def test_deeplabcut(write, line_end):
    recording = load(write("a.csv", deeplabcut().replace("\n", line_end)), rate=100)
    assert recording.names == ("snout", "tail")
    assert_array_equal(recording.values, [[[1.5, 2], [3, 4]], [[np.nan, np.nan], [7, 8]]])
    assert load(write("a.csv", deeplabcut()), rate=100, min_confidence=0).missing_share == 0


def test_deeplabcut_with_two_animals(write):
    scorer, rest = deeplabcut().replace("tail", "snout").split("\n", 1)
    path = write("a.csv", f"{scorer}\nindividuals,a,a,a,b,b,b\n{rest}")
    assert load(path, rate=30, person=2).values.tolist() == [[[3, 4]], [[7, 8]]]


def test_kinect_2_without_a_header(write):
    points = body(trackers.KINECT_2)
    recording = load(write("a.csv", kinect2_csv(points).replace("2.0,\n", "0,\n", 1)))
    points[0, -1] = np.nan
    assert_array_equal(recording.values, points)
    assert (recording.kind, recording.rate) == ("body", pytest.approx(30, rel=1e-5))


@pytest.mark.parametrize("top", ["", "0,1,2\n"])
def test_plain_numbers(write, top):
    recording = load(write("a.csv", top + "5.5,1,2\n3.5,,4\n4.5,5,6\n"), rate=10)
    assert_array_equal(recording.values, [[5.5, 1, 2], [3.5, np.nan, 4], [4.5, 5, 6]])


def test_a_steady_first_column_without_a_name_is_the_time(write):
    with pytest.warns(GestemeWarning, match="first column was taken to be the time"):
        recording = load(write("a.csv", "\n".join([*ROWS, ",,,"])))
    assert_array_equal(recording.values, VALUES)


def test_empty_rows_are_lost_frames_where_nothing_else_keeps_time(write):
    with pytest.warns(GestemeWarning, match="lost frames"):
        recording = load(write("a.csv", "a,b\n1,2\n,\n3,4\n,\n"), rate=1)
    assert_array_equal(recording.values, [[1, 2], [np.nan, np.nan], [3, 4]])


def test_parse_options():
    parsed = parse_options(["rate=50", "time-unit=ms", "ignore=a,b", "ignore=c", "decimal=,"])
    assert parsed == {"rate": 50, "time_unit": "ms", "ignore": ("a", "b", "c"), "decimal": ","}


@pytest.mark.parametrize("setting", ["rate", "rate=fast", "rate=nan", "rate=0", "person=0", "speed=1", "encoding=hex"])
def test_bad_options(setting):
    with pytest.raises(GestemeError, match=setting.split("=")[0]):
        parse_options([setting])


def test_paths_that_are_not_recordings(write, tmp_path):
    for path, message in [(tmp_path / "no.csv", "no such file"), (write("a.doc", "x"), r"\.bvh"), (tmp_path, "folder")]:
        with pytest.raises(GestemeError, match=message):
            load_recording(path)


def test_a_tidy_table_needs_only_polars(write):
    program = (
        "import sys, gesteme.formats as formats; assert 'polars' not in sys.modules; formats.load(sys.argv[1]);"
        "print(*{'scipy', 'numba', 'matplotlib', 'sklearn', 'openpyxl', 'av', 'c3d', 'pympi'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, write("a.csv", CLEAN)]).strip() == b""


def test_points_that_may_group_thousands_are_not_guessed(write):
    path = write("a.csv", "time_ms;force\n980;2.709\n1.000;-350\n1.020;12.500\n")
    with pytest.raises(GestemeError, match="thousands mark"):
        load(path)
    grouped = load(path, decimal=",")
    assert (grouped.times.tolist(), grouped.values.ravel().tolist()) == ([0, 0.02, 0.04], [2709, -350, 12500])
    for decimal in ("0.125", "1.25", "1013.125", "1.1250"):
        assert load(write("b.csv", f"frame;a\n0;2.709\n1;{decimal}\n"), rate=1).values[0] == 2.709


def test_a_table_with_no_header_may_end_in_several_separators(write):
    rows = kinect2_csv(body(trackers.KINECT_2)).replace("\n", ",\n")
    assert_array_equal(quietly(load, write("a.csv", rows)).values, body(trackers.KINECT_2))
