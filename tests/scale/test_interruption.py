import subprocess
import sys

import gesteme

STALLED_SAVE = """
import sys, numpy, gesteme

def stall(*_, **__):
    print("writing", flush=True)
    sys.stdin.read()

model = gesteme.load_model(sys.argv[1])
numpy.save = stall
model.save(sys.argv[1])
"""


def test_a_kill_during_a_save_leaves_the_old_file_whole(trimmed, tmp_path):
    gesteme.Recognizer().fit(trimmed).save(path := tmp_path / "m.gesteme")
    before = path.read_bytes()
    command = [sys.executable, "-c", STALLED_SAVE, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as saving:
        assert saving.stdout.readline() == "writing\n"
        saving.kill()
    assert path.read_bytes() == before
