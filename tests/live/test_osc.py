import socket
import struct
import threading
from itertools import islice

import numpy as np
import pytest
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

from gesteme import Event, GestemeError
from gesteme.live import Decoder, OscInput, OscSink


def message(address, *arguments):
    return build_msg(address, list(arguments)).dgram


def bundle(*elements):
    return b"#bundle\0" + struct.pack(">Q", 1) + b"".join(struct.pack(">i", len(part)) + part for part in elements)


def receive(decoder, packets, count):
    complaints = []
    with OscInput(0, decoder, complaints.append) as source, socket.socket(type=socket.SOCK_DGRAM) as sender:
        for packet in packets:
            sender.sendto(packet, ("127.0.0.1", source.port))
        give_up = threading.Timer(5, source.close)
        give_up.start()
        frames = list(islice(source, count))
        give_up.cancel()
    return [frame.ravel().tolist() for frame, _ in frames], [time for _, time in frames], complaints


def test_one_message_is_a_frame_with_or_without_a_time(decoder_for):
    packets = [message("/gesteme/frame", 8 + step / 32, 1, 2, 3, 4, 5, 6.5) for step in range(6)]
    assert receive(decoder_for(), packets, 2) == ([[1, 2, 3, 4, 5, 6.5]] * 2, [8, 8 + 1 / 32], [])
    frames, times, _ = receive(decoder_for(rate=4), [message("/any", 1, 2, 3, 4, 5, 6)] * 2, 2)
    assert (frames, times) == ([[1, 2, 3, 4, 5, 6]] * 2, [0, 0.25])


@pytest.mark.parametrize("bundled", [False, True])
def test_an_address_for_each_joint(decoder_for, bundled):
    cycles = [
        [message("/body/time", n / 8), message("/body/left/wrist", 4, 5, n), message("/body/head", 1, 2, n)]
        for n in range(8)
    ]
    del cycles[3][1]
    cycles[5][1:1] = [message("/battery", 0.5)] * 3
    packets = [bundle(bundle(*cycle)) for cycle in cycles] if bundled else [part for c in cycles for part in c]
    frames, times, complaints = receive(decoder_for(), packets, 8)
    expected = [[1, 2, n, 4, 5, n] if n != 3 else [1, 2, 3, np.nan, np.nan, np.nan] for n in range(8)]
    np.testing.assert_array_equal(frames, expected)
    assert (times, complaints) == ([n / 8 for n in range(8)], [])


def test_a_phones_sensors_are_channels(decoder_for):
    names = tuple(f"{sensor}_{axis}" for sensor in ("acc", "gyro") for axis in "xyz")
    packets = [message("/phone/gyro", 4, 5, 6), message("/phone/acc", 1, 2, 3)] * 3
    frames, times, _ = receive(decoder_for(names, 0), packets, 3)
    assert frames == [[1, 2, 3, 4, 5, 6]] * 3
    assert 0 == times[0] < times[1] < times[2]


def test_a_second_person_is_not_mixed_in(decoder_for):
    cycle = [message(f"/{user}/{joint}", user, user, user) for joint in ("head", "left_wrist") for user in (1, 2)]
    frames, _, complaints = receive(decoder_for(), cycle * 3, 3)
    assert frames == [[1] * 6] * 3
    assert "'/1/head' is followed instead" in complaints[0]


def test_without_a_model_the_first_frame_sets_the_columns():
    decoder = Decoder()
    frames, _, _ = receive(decoder, [message("/head", 1, 2, 3), message("/left_wrist", 4, 5, 6)] * 2, 2)
    assert (frames, decoder.names) == ([[1, 2, 3, 4, 5, 6]] * 2, ("head", "left_wrist"))


GOOD = message("/frame", 1.0, 2.0, 3.0, 4.0, 5.0, 6.0)


@pytest.mark.parametrize(
    "bad",
    [
        b"",
        b"\xff" * 9,
        b"/\xff\xfe\0,f\0\0\0\0\0\0",
        b"/frame\0\0,fqf\0\0\0\0" + bytes(12),
        b"/frame\0\0,,f\0" + bytes(4),
        GOOD[:-3],
        bundle() + struct.pack(">i", -4),
        bundle(GOOD)[:-8],
        message("/frame", 1, 2),
        message("/frame", 1, 2, 3, 4, 5, float("inf")),
    ],
    ids=range(10),
)
def test_a_bad_packet_is_reported_and_skipped(decoder_for, bad, caplog):
    frames, _, complaints = receive(decoder_for(), [GOOD, bad, GOOD], 2)
    assert frames == [[1, 2, 3, 4, 5, 6]] * 2
    assert len(complaints) == 1
    assert not caplog.records


def test_a_port_in_use_is_refused(decoder_for):
    with OscInput(0, decoder_for(), print) as first, pytest.raises(GestemeError, match="choose another"):
        OscInput(first.port, decoder_for(), print)


def test_events_are_sent_with_their_times_intact():
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(5)
        sink = OscSink(listener.getsockname()[1])
        sink.event(Event("größe", 1.5, 1_700_000_000.25, 0.75))
        sink.progress(None, 0.0, 2.0)
        heard = [OscMessage(listener.recv(999)) for _ in range(2)]
    assert [(each.address, each.params) for each in heard] == [
        ("/gesteme/event", ["größe", 1.5, 1_700_000_000.25, 0.75]),
        ("/gesteme/progress", ["", 0.0, 2.0]),
    ]
