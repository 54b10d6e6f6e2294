"""Compare two commits in under a minute: python tools/run.py benchmarks/short.py [OLD [NEW]]"""

import argparse

from timing import quotient, table
from workers import compare, workers

GROUNDS = ("level", "stairs", "rocks")
JOBS = {
    "8 legs": ("1,000 frames", "slider"),
    "Rigify": ("slider", "Bake clicked"),
    "2 legs": ("rocks",),
    "4 legs": ("level", "stairs", "slider", "slider in an example", "full set", "export GLB", "export FBX"),
}


def row(team, label):
    old, new = compare(team, [label, label])
    return label, f"{1000 * old.cpu:,.1f}", f"{1000 * new.cpu:,.1f}", f"{quotient(old, new).cpu:.2f}×"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", nargs="?", default="HEAD", help="a commit; by default HEAD")
    parser.add_argument("new", nargs="?", help="another; by default the files as they are now")
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="time the rows with one of these words")
    parser.add_argument("--rigs", nargs="+", default=(), metavar="FILE", help="time these shared rigs instead")
    arguments = parser.parse_args()
    jobs = dict.fromkeys(arguments.rigs, ("slider", "Bake clicked", *GROUNDS)) or JOBS
    labels = [f"{subject}, {job}" for subject, own in jobs.items() for job in own]
    labels = [label for label in labels if any(word.lower() in label.lower() for word in arguments.only)]
    with workers(arguments.old, arguments.new) as team:
        header = "Processor time, ms", arguments.old, arguments.new or "Now", "Speed-up"
        print(table(header, [row(team, label) for label in labels]))


if __name__ == "__main__":
    main()
