"""How many of 20 spoiled labels and 20 spoiled circles the audit finds, and what else it reports.

    python benchmarks/audit.py DATA [--set interval-bench] [--seeds 3] [--errors 0.1 0.3]

Half of the spoiled labels go to the person's other eye, if the set has it, and the rest to any other. A spoiled pupil
or limbus is moved or resized by a share of the iris radius between the two `--errors`. Every finding that is about none
of the spoiled images counts as a false alarm, even where the set itself is wrong.
"""

import argparse
import math
import random
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from irisstudio import Segmentation, new_project, open_dataset
from irisstudio.formats.annotations import circles_csv
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.audit.run import audit

SPOILED = 20


def relabelled(image: ImageRef, eyes: list[str], to_other_side: bool, chance: random.Random) -> ImageRef:
    others = [eye for eye in eyes if eye != image.eye]
    same_person = [eye for eye in others if to_other_side and eye[:-1] == image.eye[:-1]]
    return replace(image, eye=chance.choice(same_person or others))


def displaced(marked: Segmentation, errors: list[float], chance: random.Random) -> Segmentation:
    part = chance.choice(["pupil", "limbus"])
    circle, size, angle = (
        marked.boundary(part),
        chance.uniform(*errors) * marked.limbus.radius,
        chance.uniform(0, math.tau),
    )
    moved = circle.moved(size * math.cos(angle), size * math.sin(angle))
    resized = circle.resized(max(circle.radius + chance.choice([-size, size]), 3))
    spoiled = replace(marked, **{part: chance.choice([moved, resized])})
    return displaced(marked, errors, chance) if spoiled.problem() else spoiled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="interval-bench")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--errors", type=float, nargs=2, default=[0.1, 0.3])
    options = parser.parse_args()
    folder = options.data / options.set
    # Through a project, with a cache of its own, so that the seeds share their templates and distances.
    with tempfile.TemporaryDirectory() as scratch, patch.dict("os.environ", XDG_CACHE_HOME=scratch):
        dataset = open_dataset(new_project(Path(scratch, "audit.iris"), folder / "labels.csv").path)
        circles = circles_csv.segmentations_in(folder / "circles.csv", dataset.listing)
        eyes = sorted({image.eye for image in dataset.images})
        for seed in range(options.seeds):
            chance = random.Random(seed)
            names = chance.sample(sorted(circles), 2 * SPOILED)
            labels, shapes = names[:SPOILED], names[SPOILED:]
            images = [
                relabelled(each, eyes, labels.index(each.name) % 2 == 0, chance) if each.name in labels else each
                for each in dataset.images
            ]
            spoiled = circles | {name: displaced(circles[name], options.errors, chance) for name in shapes}
            found, alarms = set(), []
            for finding in audit(dataset.subset(images), annotations=spoiled).findings:
                wanted = {"annotation": shapes, "duplicate": ()}.get(finding.kind, labels)
                found |= (hits := set(finding.images) & set(wanted))
                alarms += [] if hits else [finding]
            counts = f"{len(found & set(labels))} labels and {len(found & set(shapes))} circles found"
            print(f"Seed {seed}: {counts}, {len(alarms)} false alarms", flush=True)
            for finding in alarms:
                print(f"  {finding.kind}: {', '.join(finding.images[:2])}. {finding.reason}")
            for name in sorted(set(names) - found):
                print(f"  missed {'label' if name in labels else 'circle'}: {name}")


if __name__ == "__main__":
    main()
