"""Speed and memory on utd-depth and office-video. Times are the best of several runs, side by side in one process."""

import subprocess
import sys
import tempfile
from pathlib import Path

import av
import numpy as np
from common import load, rounds, run_parts, seconds
from hmmlearn.hmm import GaussianHMM

import gesteme
from gesteme.model.pseudo_flat import flat_graph

RECIPES = ("auto", "pseudo3d", "moments")
MARKER = 1000.0
PEAK_OF_SPOTTING = """
import resource, sys, gesteme
gesteme.load_model(sys.argv[1]).spot(gesteme.load(sys.argv[2]))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10))
"""
# A process starts with its parent's peak, so the measured one is started by a small one in between.
RELAY = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"]


def twelve_signals(folder):
    """Two takes of twelve actions by one person, and a third take."""
    data = load(folder / "utd-depth")
    names = data.columns["file"]
    taught = np.array([int(name[1:3]) <= 12 and name[3:10] in ("_s1_t1.", "_s1_t2.") for name in names])
    return data[taught], data[list(names).index("a01_s1_t3.mp4")]


def as_hmmlearn(hmm):
    """The flattened model, with markers as far-off values in one more column. hmmlearn knows no end state."""
    graph, streams = flat_graph(hmm), hmm.emission
    peer = GaussianHMM(graph.states, "diag")
    peer.n_features, peer.startprob_ = streams.dimensions + 1, np.exp(graph.log_start)
    transitions = np.zeros((graph.states, graph.states))
    transitions[graph.sources, graph.targets] = np.exp(graph.log_weights)
    peer.transmat_ = transitions / transitions.sum(axis=1, keepdims=True)
    means, variances = np.zeros((graph.states, peer.n_features)), np.ones((graph.states, peer.n_features))
    means[: streams.states, :-1] = np.hstack([part.means for part in streams.emissions])
    variances[: streams.states, :-1] = np.hstack([part.covariances for part in streams.emissions])
    means[streams.states :, -1], means[-hmm.shape[0] :, -1] = MARKER, -MARKER
    peer.means_, peer.covars_ = means, variances
    return peer


def with_markers(blocks):
    lines = np.pad(blocks, [(0, 0), (0, 0), (1, 0), (0, 1)])
    lines[:, :, 0, -1] = MARKER
    images = np.pad(lines.reshape(len(blocks), -1, lines.shape[3]), [(0, 0), (1, 0), (0, 0)])
    images[:, 0, -1] = -MARKER
    return images.reshape(-1, lines.shape[3]).astype(float)


def flat(arguments):
    taught, clip = twelve_signals(arguments.data)
    model = gesteme.Recognizer("pseudo3d").fit(taught)
    classifier = model.classifier_
    blocks = classifier.blocks(model.intake_.frames(clip))
    peers, sequence, theirs = [as_hmmlearn(hmm) for hmm in classifier.hmms], with_markers(blocks), []
    ours = seconds(lambda: classifier.log_likelihoods(blocks), 5)
    peer = seconds(lambda: theirs.append([peer.decode(sequence)[0] for peer in peers]), 2)
    agree = np.argmax(theirs[0]) == np.argmax(classifier.log_likelihoods(blocks))
    print(
        f"{len(peers)} classes, {len(blocks)} frames: nested {1e3 * ours:.1f} ms, hmmlearn {1e3 * peer:.0f} ms, ",
        end="",
    )
    print(f"{peer / ours:.0f}x; same answer: {agree}")


def decode(paths):
    for path in paths:
        with av.open(path) as container:
            for _ in container.decode(video=0):
                pass


def file(arguments):
    """From the path to the answer, against a loop that decodes each frame and does nothing with it."""
    office = load(arguments.data / "office-video")
    paths = [clip.source for clip in office][::3]
    for classes, labels in ((3, office.labels), (12, np.arange(len(office)) % 12)):
        for recipe in RECIPES:
            model = gesteme.Recognizer(recipe).fit(office, labels).model_
            times = rounds(
                lambda: decode(paths),
                lambda model=model: [model.predict([gesteme.load(path)]) for path in paths],
                lambda model=model: [model.recognize([gesteme.load(path)]) for path in paths],
                repeats=5,
            ).min(axis=0)
            print(
                f"{recipe}, {classes} classes: decoding {1e3 * times[0] / len(paths):.1f} ms a file; "
                f"predict {times[1] / times[0]:.2f}x, recognize {times[2] / times[0]:.2f}x"
            )


def write_loop(path, clip, repeats):
    """A clip at 1080p, encoded once and stored `repeats` times over."""
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", 30, width=1920, height=1080)
        pictures = (av.VideoFrame.from_ndarray(frame) for frame, _ in clip.iter_frames())
        packets = [packet for frame in (*pictures, None) for packet in stream.encode(frame)]
        for number in range(repeats * len(packets)):
            packet = av.Packet(bytes(original := packets[number % len(packets)]))
            packet.stream, packet.time_base, packet.is_keyframe = stream, original.time_base, original.is_keyframe
            packet.pts = packet.dts = number
            container.mux(packet)


def memory(arguments):
    taught, clip = twelve_signals(arguments.data)
    with tempfile.TemporaryDirectory() as scratch:
        model, video = Path(scratch) / "model.gesteme", Path(scratch) / "long.mp4"
        gesteme.Recognizer().fit(taught).save(model)
        for minutes in (1, 20):
            write_loop(video, clip, round(60 * minutes / clip.duration))
            peak = float(subprocess.check_output([*RELAY, sys.executable, "-c", PEAK_OF_SPOTTING, model, video]))
            print(f"spot on {minutes} min of 1080p: {peak:.0f} MiB at most")


if __name__ == "__main__":
    run_parts(__doc__, flat, file, memory)
