"""Time gesteme's HMM engine beside hmmlearn, pomegranate and dynamax, and print a Markdown table.

    python -m venv ../peers && ../peers/bin/pip install -r benchmarks/engine-peers.txt
    python benchmarks/engine.py --peers ../peers/bin/python

Each peer runs in a process of its own, one at a time. Without `--peers`, only gesteme is timed.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path

from engine_peers import PEERS
from engine_workloads import WORKLOADS, Problem, make, measure

from gesteme.hmm import HMM, Gaussian, GaussianMixture, baum_welch

TASKS = {"em": "EM iteration", "score": "score", "viterbi": "Viterbi"}
LIBRARIES = ("hmmlearn", "pomegranate", "dynamax")


def time_gesteme(problem: Problem) -> dict:
    if problem.weights is None:
        emission = Gaussian(problem.means, problem.covariances)
    else:
        emission = GaussianMixture(problem.weights, problem.means, problem.covariances)
    hmm = HMM(problem.start, problem.transitions, emission)
    hmm.decode(problem.sequences[:1])  # These two calls compile.
    baum_welch(hmm, problem.sequences[:1], iterations=1)
    return measure(
        lambda: baum_welch(hmm, problem.sequences, iterations=1),
        lambda: hmm.score(problem.sequences),
        lambda: hmm.decode(problem.sequences),
    )


def time_peer(python: str, peer: str, workload: str, log_likelihood: float) -> dict:
    """The peer's times, or none if it fails."""
    command = [python, str(Path(__file__).with_name("engine_peers.py")), peer, workload]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode:
        print(f"{peer} failed on {workload}: {run.stderr.strip().splitlines()[-1:]}", file=sys.stderr)
        return {}
    result = json.loads(run.stdout.splitlines()[-1])
    error = abs(result["log_likelihood"] / log_likelihood - 1)
    print(f"{peer} on {workload}: its log-likelihood differs by {error:.0e}, relatively", file=sys.stderr)
    return result


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", metavar="PYTHON", help="the interpreter of the peers' environment")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    options = parser.parse_args()
    print("| Workload | Task | gesteme | " + " | ".join(LIBRARIES) + " | Against the fastest | Against hmmlearn |")
    print("|---|---|" + "--:|" * (len(LIBRARIES) + 3))
    leads = []
    for name in options.workloads:
        ours = time_gesteme(make(WORKLOADS[name]))
        peers = {peer: time_peer(options.peers, peer, name, ours["log_likelihood"]) for peer in PEERS if options.peers}
        for task, label in TASKS.items():
            times = [
                min((its[task] for peer, its in peers.items() if peer.startswith(library) and its), default=None)
                for library in LIBRARIES
            ]
            fastest = min(filter(None, times), default=None)
            ratios = [f"{time / ours[task]:.1f}x" if time else "-" for time in (fastest, times[0])]
            title = WORKLOADS[name].title if task == "em" else ""
            print("| " + " | ".join([title, label, *map(figure, [ours[task], *times]), *ratios]) + " |", flush=True)
            if fastest and WORKLOADS[name].sequences > 1:
                leads.append(fastest / ours[task])
    if leads:
        print(f"\nGeometric mean against the fastest peer, over the batches: {statistics.geometric_mean(leads):.1f}x")


if __name__ == "__main__":
    main()
