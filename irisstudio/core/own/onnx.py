"""A user's ONNX network as a segmenter or a matcher, from a TOML file that describes its input and its output."""

import hashlib
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import cv2
import msgspec
import numpy as np

from irisstudio.core.arrays import Array, sigmoid, to_grey
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Templates
from irisstudio.core.networks.inference import borrowed
from irisstudio.core.normalize import DEGREES_PER_COLUMN
from irisstudio.core.segment.from_mask import outline_mask
from irisstudio.core.segmentation import Failure, Occlusion, Raster, Segmentation

LEAST_USABLE = 0.1  # of the strip; an embedding of less is mostly an embedding of eyelids
GAPS_ACROSS = 50  # the image is this many times as wide as the widest gap within an iris
TURN_STEP = 4  # strip columns by which each eye is turned between tries

SideLength = Annotated[int, msgspec.Meta(ge=1, le=4096)]
ChannelIndex = Annotated[int, msgspec.Meta(ge=0)]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A mistyped key is an error, and not a default taken in silence."""


class NetworkInput(_Table, frozen=True):
    """The network is given (grey level / scale - mean) / std."""

    width: SideLength
    height: SideLength
    channels: Literal["grey", "rgb", "bgr"] = "grey"
    channels_last: bool = False
    scale: Annotated[float, msgspec.Meta(gt=0)] = 255.0
    mean: float | tuple[float, float, float] = 0.0
    std: float | tuple[float, float, float] = 1.0


class Masks(_Table, frozen=True):
    iris: ChannelIndex
    pupil: ChannelIndex | None = None
    lashes: ChannelIndex | None = None
    values: Literal["classes", "logits", "probabilities", "labels"] = "classes"
    output: str = ""


class Embedding(_Table, frozen=True):
    threshold: float
    distance: Literal["cosine", "euclidean"] = "cosine"
    masked: bool = False
    rotation: Annotated[float, msgspec.Meta(ge=0, le=180)] = 0.0
    output: str = ""


class Description(_Table, frozen=True):
    input: NetworkInput
    name: str = ""
    network: str = ""
    segmenter: Masks | None = None
    matcher: Embedding | None = None


@dataclass(frozen=True, eq=False, repr=False)
class DescribedNetwork:
    """It holds the network itself, so another process needs no file."""

    name: str
    input: NetworkInput
    onnx: bytes
    digest: str
    model_kinds = ()

    def run(self, image: Array, output: str) -> Array:
        """Run the network on an image of any size. Gives the named output, or the first, less its batch axis."""
        try:
            with borrowed(f"{type(self).__name__} {self.name}", self.digest, np.frombuffer(self.onnx, np.uint8)) as net:
                net.setInput(self._prepared(image))
                found = net.forward(output or net.getUnconnectedOutLayersNames()[0]).astype(np.float32)
        except cv2.error as error:
            cause = " ".join(str(error.err).split())
            raise IrisError(f"OpenCV could not run the network of {self.name} as it is described ({cause}).") from error
        has_batch_axis = found.ndim > 1 and len(found) == 1
        return np.asarray(found[0] if has_batch_axis else found)

    def _prepared(self, image: Array) -> Array:
        wanted = self.input
        if wanted.channels == "grey":
            image = to_grey(image)
        elif image.ndim == 2:
            image = np.dstack([image] * 3)
        elif wanted.channels == "bgr":
            image = image[..., ::-1]
        interpolation = cv2.INTER_AREA if image.shape[1] > wanted.width else cv2.INTER_LINEAR
        resized = cv2.resize(image.astype(np.float32), (wanted.width, wanted.height), interpolation=interpolation)
        values = (np.atleast_3d(resized) / wanted.scale - wanted.mean) / wanted.std
        return np.ascontiguousarray((values if wanted.channels_last else values.transpose(2, 0, 1))[None], np.float32)


@dataclass(frozen=True, eq=False, repr=False)
class OnnxSegmenter(DescribedNetwork):
    masks: Masks

    def segment(self, image: Array) -> Segmentation | Failure:
        """The network's own mask, with the boundaries and eyelids that fit it."""
        maps = self._maps(image)
        iris, pupil, lashes = (
            self._chosen(maps, each) for each in (self.masks.iris, self.masks.pupil, self.masks.lashes)
        )
        if not iris.any():
            return Failure("The network found no iris.")
        ring = iris & ~pupil & _largest_piece(iris | pupil)
        found = outline_mask(ring)
        if isinstance(found, Failure):
            return found
        # A network that gives each pixel one class leaves lashes out of the iris. Here they are iris that is hidden.
        lashes &= ring | found.mask(ring.shape)
        occlusion = Raster.of(lashes * Occlusion.LASH) if lashes.any() else None
        return replace(found, base=Raster.of(ring | lashes), occlusion=occlusion, upper=None, lower=None)

    def _maps(self, image: Array) -> Array:
        """(channels, height, width) at the image's size."""
        maps = self.run(image, self.masks.output)
        if maps.ndim not in (2, 3):
            raise IrisError(f"The output of {self.name} is not a map over the image: its shape is {maps.shape}.")
        if maps.ndim == 2 or self.input.channels_last:
            maps = np.atleast_3d(maps).transpose(2, 0, 1)
        interpolation = cv2.INTER_NEAREST_EXACT if self.masks.values == "labels" else cv2.INTER_LINEAR
        return np.stack([cv2.resize(each, image.shape[1::-1], interpolation=interpolation) for each in maps])

    def _chosen(self, maps: Array, number: int | None) -> Array:
        """The pixels of one class."""
        values = self.masks.values
        if number is None:
            return np.zeros(maps.shape[1:], bool)
        if values == "labels":
            return np.asarray(np.rint(maps[0]) == number)
        if number >= len(maps):
            raise IrisError(f"The output of {self.name} has no channel {number}: they count from 0 to {len(maps) - 1}.")
        if values == "classes":
            if len(maps) == 1:
                raise IrisError(
                    f'The output of {self.name} has one channel, so say values = "logits" or "probabilities".'
                )
            return np.asarray(maps.argmax(0) == number)
        return np.asarray((sigmoid(maps[number]) if values == "logits" else maps[number]) > 0.5)


def _largest_piece(mask: Array) -> Array:
    """Pieces that nearly touch count as one, since a lash may cut the iris in two."""
    reach = np.ones((1 + max(mask.shape) // GAPS_ACROSS,) * 2, np.uint8)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(mask.view(np.uint8), reach))
    return np.asarray(pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())


@dataclass(frozen=True, eq=False, repr=False)
class OnnxMatcher(DescribedNetwork):
    embedding: Embedding

    @property
    def threshold(self) -> float:
        return self.embedding.threshold

    @property
    def _turns(self) -> Array:
        """The strip columns by which each eye is turned. Each does half of the rotation, so distances are symmetric."""
        reach = round(self.embedding.rotation / DEGREES_PER_COLUMN / 2 / TURN_STEP)
        return TURN_STEP * np.arange(-reach, reach + 1)

    def encode(self, eye: Eye) -> Templates:
        pixels = eye.strip.pixels
        mask = eye.strip.mask
        if self.embedding.masked:
            pixels = pixels * mask
        turned = (np.roll(pixels, -turn, axis=1) for turn in self._turns)
        vectors = np.stack([self.run(strip, self.embedding.output).ravel() for strip in turned])
        if self.embedding.distance == "cosine":
            vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))
        return Templates.single(vectors=vectors, usable=np.array(mask.mean() >= LEAST_USABLE))

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        squared = np.square(probe["vectors"][:, ::-1] - gallery["vectors"]).sum(2)
        # For unit vectors, half the squared distance is 1 less the cosine.
        by_turn = squared / 2 if self.embedding.distance == "cosine" else np.sqrt(squared)
        distance = np.where(probe["usable"] & gallery["usable"], by_turn.min(1), np.nan)
        return distance, 2 * DEGREES_PER_COLUMN * self._turns[by_turn.argmin(1)]


def described_method(path: Path, kind: str) -> OnnxSegmenter | OnnxMatcher:
    """The ONNX method that a `.toml` file describes. The network's path will do, if the two lie together."""
    path = path.with_suffix(".toml")
    try:
        text = path.read_text(encoding="utf-8-sig")
        described = msgspec.convert(tomllib.loads(text), Description)
        onnx = (path.parent / (described.network or f"{path.stem}.onnx")).read_bytes()
    except OSError as error:
        raise IrisError(f"An ONNX method needs {error.filename}, which could not be read: {error.strerror}.") from error
    except (ValueError, msgspec.ValidationError) as error:
        raise IrisError(f"{path.name} does not describe a network: {error}.") from error
    wanted = described.input
    if not np.all(wanted.std) or (wanted.channels == "grey" and np.ndim(wanted.mean) + np.ndim(wanted.std)):
        raise IrisError(f"In {path.name}, mean and std need a number for each channel, and std cannot be 0.")
    common = described.name or path.stem, wanted, onnx, hashlib.sha256(text.encode() + onnx).hexdigest()[:12]
    if kind == "segmenter" and described.segmenter:
        return OnnxSegmenter(*common, described.segmenter)
    if kind == "matcher" and described.matcher:
        return OnnxMatcher(*common, described.matcher)
    raise IrisError(f"{path.name} has no [{kind}] table, so it does not describe a {kind}.")
