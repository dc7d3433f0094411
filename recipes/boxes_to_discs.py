"""Turn a set's boxes into model-labelled iris discs, with SAM 2.1 tiny as the teacher.

    pip install transformers
    python recipes/boxes_to_discs.py SET OUT

SET has `images/` and, under the same names, `masks/` whose white is the box around the visible iris.
OUT gets a PNG for each image, whose white is the visible iris with its pupil.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch
from transformers import Sam2Model

TEACHER = "facebook/sam2.1-hiera-tiny"
SIDE = 1024
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
SPREAD = np.array([0.229, 0.224, 0.225], np.float32)
MARGIN = 1.1  # box widths on each side of the centre: the teacher's edge is finer on a close view


def disc_in_box(teacher: Sam2Model, image: np.ndarray, box_mask: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect(box_mask)
    scale = SIDE / (2 * MARGIN * max(width, height))
    shift_x = SIDE / 2 - scale * (left + (width - 1) / 2) - 0.5
    shift_y = SIDE / 2 - scale * (top + (height - 1) / 2) - 0.5
    to_view = np.array([[scale, 0, shift_x], [0, scale, shift_y]])
    view = cv2.warpAffine(image, to_view, (SIDE, SIDE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    pixels = torch.from_numpy((view / np.float32(255) - MEAN) / SPREAD).permute(2, 0, 1)
    half_x, half_y = scale * width / 2, scale * height / 2
    box = torch.tensor([[[SIDE / 2 - half_x, SIDE / 2 - half_y, SIDE / 2 + half_x, SIDE / 2 + half_y]]])
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        answer = teacher(pixel_values=pixels[None], input_boxes=box, multimask_output=False)

    logits = cv2.resize(answer.pred_masks[0, 0, 0].float().numpy(), (SIDE, SIDE))
    logits = cv2.warpAffine(logits, to_view, box_mask.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    # The teacher may leave out the pupil or a reflection. A disc between two eyelids is convex.
    inside = ((logits > 0) & (box_mask > 0)).astype(np.uint8)
    disc = np.zeros_like(box_mask)
    if inside.any():
        cv2.fillConvexPoly(disc, cv2.convexHull(cv2.findNonZero(inside)), 255)
    return disc


def main(folder: Path, out: Path) -> None:
    teacher = Sam2Model.from_pretrained(TEACHER).eval()
    out.mkdir(parents=True, exist_ok=True)
    masks = {path.stem: path for path in (folder / "masks").iterdir()}
    for path in sorted((folder / "images").iterdir()):
        box_mask = (cv2.imread(str(masks[path.stem]), cv2.IMREAD_GRAYSCALE) > 127).astype(np.uint8)
        image = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        cv2.imwrite(str(out / f"{path.stem}.png"), disc_in_box(teacher, image, box_mask))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
