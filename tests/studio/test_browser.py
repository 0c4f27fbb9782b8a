"""The page itself, in Chromium, against the real command."""

import re

import av
import numpy as np
import pytest
from playwright.sync_api import expect

import gesteme
from gesteme.formats import write_recording
from gesteme.synthetic import Person, make_routine, perform, render, stand_still, write_video

PERSON, SIZE, RATE = Person(1), (160, 120), 30


def film(camera, signals):
    """Each signal in the studio's own rhythm: its cue comes after 3 s, lasts 2 s, and comes again 2 s later."""
    rest = stand_still(3.3, PERSON)
    parts = [rest.values]
    for seed, signal in enumerate(signals):
        take = perform(signal, PERSON, seed).values
        parts += [take[np.linspace(0, len(take) - 1, 2 * RATE, dtype=int)], rest.values[: 2 * RATE]]
    with av.open(str(camera), "w") as container:
        stream = container.add_stream("rawvideo", RATE, width=SIZE[0], height=SIZE[1], pix_fmt="yuv420p")
        for picture in render(gesteme.Recording(np.concatenate(parts), names=rest.names), SIZE):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, step):
    page.get_by_role("navigation").get_by_role("link", name=step).click()


def drag(page, duration, start, end):
    """Along the segments of a timeline that shows the whole recording."""
    box = page.get_by_label("Timeline").bounding_box()
    page.mouse.move(box["x"] + box["width"] * start / duration, box["y"] + 72)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * end / duration, box["y"] + 72, steps=3)
    page.mouse.up()


def train(page):
    press(page, "Train")
    page.locator(".score, .fault").wait_for(timeout=300_000)  # The first run compiles the kernels.
    assert page.locator(".fault").all_inner_texts() == []


def saved_rows(page, folder, file):
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    data = gesteme.load_dataset(folder)
    rows = zip(data.labels, data.columns["file"], data, strict=True)
    return sorted((clip.excerpt.start, clip.excerpt.end, label) for label, name, clip in rows if name == file)


def test_from_an_empty_folder_to_a_saved_model(page, serve, camera, tmp_path):
    folder = tmp_path / "crane"
    page.goto(serve(folder)[1])
    press(page, "Video")
    for signal in ("stop", "slew_left"):
        film(camera, [signal] * 2)
        page.get_by_label("Gesture", exact=True).fill(signal)
        page.get_by_label("Takes").fill("2")
        press(page, "Turn on the camera")
        page.get_by_role("button", name="Turn off").wait_for()
        press(page, "Record")
        expect(page.get_by_text("Get ready")).to_be_visible()
        expect(page.get_by_text(f"Saved {signal}-02.mp4")).to_be_visible()
        press(page, "Turn off")

    routine, events = make_routine(["stop", "slew_left"] * 2, PERSON)
    write_video(tmp_path / "routine.mp4", routine, SIZE)
    page.get_by_label("Gesture", exact=True).fill("")
    page.locator("input[type=file]").set_input_files(tmp_path / "routine.mp4")
    expect(page.get_by_text("Added 1 recording")).to_be_visible()

    go_to(page, "Label")
    page.get_by_role("button", name="routine.mp4 unlabelled").click()
    expect(page.get_by_text("0 segments")).to_be_visible()
    for event in events:
        page.keyboard.press("Escape")
        page.keyboard.press("1" if event.label == "stop" else "2")
        drag(page, routine.duration, event.start, event.end)
    rows = saved_rows(page, folder, "routine.mp4")
    assert [row[2] for row in rows] == [event.label for event in events]
    np.testing.assert_allclose([row[:2] for row in rows], [event[1:3] for event in events], atol=0.1)

    go_to(page, "Train")
    train(page)
    expect(page.get_by_text(re.compile("[678] of 8 examples named correctly"))).to_be_visible()
    page.get_by_role("button", name="stop taken for stop").click()
    expect(page.get_by_role("img", name="Playback of routine.mp4").first).to_be_visible()

    film(camera, ["slew_left", "stop"])
    go_to(page, "Try")
    press(page, "Turn on the camera")
    for signal in ("slew_left", "stop"):
        expect(page.get_by_role("listitem").filter(has_text=signal).locator(".count")).not_to_have_text("0")
    press(page, "Save model")
    expect(page.get_by_text(re.compile(r"gesteme live .*crane\.gesteme.* --camera 0"))).to_be_visible()
    unseen = np.array(list(render(perform("slew_left", PERSON, 9), SIZE)))
    assert gesteme.load_model(folder / "crane.gesteme").predict([unseen]) == ["slew_left"]


@pytest.mark.usefixtures("signals")
@pytest.mark.filterwarnings("ignore:.*have no subject")
def test_editing_with_keys_undo_proposals_and_a_killed_server(page, serve, folder):
    routine, events = make_routine(["stop", "slew_left"], Person(7))
    write_recording(folder / "new.csv", routine)
    server, address = serve(folder)
    page.goto(f"{address}#train")
    train(page)
    expect(page.get_by_text("never seen its person")).to_be_visible()
    page.goto(f"{address}#label?file=new.csv")

    def rows():
        return saved_rows(page, folder, "new.csv")

    press(page, "Propose labels")
    expect(page.get_by_text("proposed for")).to_be_visible()
    assert rows() == []
    page.get_by_role("button", name="Accept all").click()
    accepted = rows()
    assert [label for *_, label in accepted] == [event.label for event in events]

    start, end, _ = accepted[0]
    drag(page, routine.duration, start + 1, start + 0.5)
    assert rows()[0][:2] == pytest.approx((start - 0.5, end - 0.5), abs=0.05)
    drag(page, routine.duration, end - 0.52, end - 1)
    assert rows()[0][:2] == pytest.approx((start - 0.5, end - 1), abs=0.05)
    page.keyboard.press("Delete")
    assert rows() == accepted[1:]
    for _ in range(3):
        page.keyboard.press("Control+z")
    assert rows() == accepted

    name = "=<img src=x onerror=boom()>"
    page.keyboard.press("Escape")
    page.get_by_label("New gesture").fill(name)
    for key in ["Enter", *["Shift+ArrowLeft"] * 20, "i", "Shift+ArrowRight", "o"]:
        page.keyboard.press(key)
    assert rows() == [(0, 1, name), *accepted]
    expect(page.get_by_role("group", name="Gesture").get_by_text(name)).to_be_visible()

    press(page, "Delete recording")
    expect(page.get_by_text("3 recordings")).to_be_visible()
    page.locator("#toasts").get_by_role("button", name="Undo").click()
    page.get_by_role("button", name=re.compile("^new.csv")).click()
    expect(page.get_by_text("3 segments.")).to_be_visible()

    server.kill()
    server.wait()
    page.keyboard.press("n")
    page.keyboard.press("Delete")
    expect(page.get_by_text("The studio is not running")).to_be_visible()
    expect(page.get_by_text("3 segments.")).to_be_visible()
    assert rows() == [(0, 1, name), *accepted]
