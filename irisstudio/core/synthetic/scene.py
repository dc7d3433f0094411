"""The layers of a synthetic eye: eyeball, skin, glints and glasses. Pictures are (h, w, channels) floats."""

import cv2
import numpy as np

from irisstudio.core.arrays import FRACTION_BITS, Array, blur, sample, sigmoid
from irisstudio.core.geometry import Ellipse, angles
from irisstudio.core.normalize import COLUMNS, ROWS, to_strip
from irisstudio.core.segmentation import Segmentation
from irisstudio.core.synthetic.parts import Canvas, bell, blend, draw_hairs, noise
from irisstudio.core.synthetic.subject import USUAL_DILATION, Capture, Person

SCLERA_COLOUR = np.array([215, 200, 195])
SKIN_COLOURS = np.array([[235, 180, 155], [88, 56, 42]])  # the lightest and the darkest
SKIN_GREYS = np.array([[200], [115]])
PUPIL_TINT = np.array([0.9, 0.9, 1.2])
HAZE_LEVEL, GLARE_LEVEL = 190.0, 270.0  # of a lens of glasses
VEIN_DARKNESS = 0.08
VEINS = 14
BROW_HAIRS = 420
LAMPS = np.zeros((1, 2)), np.array([[-0.16, 0.05], [0.16, 0.05]]), Ellipse.circle(0, 0, 0.14).points(angles(8))
"""Where the glints of one lamp, a pair and a ring lie, in iris radii."""


class Scene:
    """All layers draw from one stream of random numbers, so their order is part of what a seed gives."""

    def __init__(
        self, person: Person, capture: Capture, canvas: Canvas, geometry: Segmentation, rng: np.random.Generator
    ) -> None:
        assert geometry.upper and geometry.lower
        self.person = person
        self.capture = capture
        self.canvas = canvas
        self.geometry = geometry
        self.rng = rng
        self.radius = capture.radius
        self.below_upper = ((canvas.y - geometry.upper.height(canvas.x, "upper")) / self.radius).astype(np.float32)
        self.above_lower = ((geometry.lower.height(canvas.x, "lower") - canvas.y) / self.radius).astype(np.float32)
        self.opening = np.clip(np.minimum(self.below_upper, self.above_lower) * self.radius + 0.5, 0, 1)

    def eyeball(self) -> Array:
        ball = self._sclera()
        self._paint_iris(ball)
        shadow_depth = self.rng.uniform(0.15, 0.55)
        shadow_width = self.rng.uniform(0.06, 0.25)
        ball *= (1 - shadow_depth * np.exp(-np.maximum(self.below_upper, 0) / shadow_width))[..., None]
        return ball

    def _sclera(self) -> Array:
        person = self.person
        canvas = self.canvas
        rng = self.rng
        tone = SCLERA_COLOUR * rng.uniform(0.6, 1.1) if self.capture.colour else [person.iris + rng.uniform(35, 95)]
        veins = np.zeros(canvas.shape, np.uint8)
        sides = rng.choice([-1, 1], VEINS)
        roots = canvas.place(np.stack([sides * person.width, rng.normal(0.1, 0.35, VEINS)], 1))
        inwards = rng.normal(np.pi / 2 * (1 + sides), 0.3)
        draw_hairs(veins, roots, inwards, rng.uniform(0.5, 1.2, VEINS) * self.radius, 1, rng)
        towards_corner = np.minimum(np.abs(canvas.u) / person.width, 1)
        roundness = 1 - rng.uniform(0.2, 0.45) * towards_corner**2.5
        mottle = 1 + 0.02 * noise(canvas.shape, self.radius / 6, rng)
        shade = roundness * mottle - veins * np.float32(VEIN_DARKNESS / 255)
        return np.asarray(shade[..., None] * np.asarray(tone, np.float32))

    def _paint_iris(self, ball: Array) -> None:
        person = self.person
        is_colour = self.capture.colour
        pupil, limbus = self.geometry.boundaries()
        reach = 1.2 * self.radius
        rows = slice(max(0, int(limbus.y - reach)), max(0, int(limbus.y + reach)))
        columns = slice(max(0, int(limbus.x - reach)), max(0, int(limbus.x + reach)))
        x, y = self.canvas.x[columns], self.canvas.y[rows]
        if not x.size or not y.size:
            return
        tone = person.iris_colour if is_colour else np.array([person.iris])
        iris = self._pattern(x, y)[..., None] * tone.astype(np.float32)
        black = self.rng.uniform(8, 30) * (PUPIL_TINT if is_colour else np.ones(1))
        inside_pupil, inside_limbus = (1 - np.sqrt(rim.level(x, y)) for rim in (pupil, limbus))
        pupil_edge = 1.5  # pixels wide
        iris = blend(iris, black, np.clip(inside_pupil * pupil.radius / pupil_edge + 0.5, 0, 1))
        softness = person.limbus_softness * (0.6 if is_colour else 1)
        ball[rows, columns] = blend(ball[rows, columns], iris, sigmoid(2 * inside_limbus / softness))

    def _pattern(self, x: Array, y: Array) -> Array:
        rows, columns = to_strip(self.geometry, x, y)
        # Real tissue does not stretch evenly, which is what makes dilation hard to match across.
        depth = np.clip((rows + 0.5) / ROWS, 0, 1) ** (1 + 0.5 * (USUAL_DILATION - self.capture.dilation))
        turn = (columns / COLUMNS - self.capture.rotation / 360) % 1
        texture = blur(self.person.texture, max(0.3, 70 / self.radius))  # or a small iris would alias
        return sample(texture, turn * (texture.shape[1] - 1), depth * (texture.shape[0] - 1))

    def skin(self) -> Array:
        canvas = self.canvas
        rng = self.rng
        blotches = noise(canvas.shape, 1.3 * self.radius, rng)
        pores = noise(canvas.shape, self.radius / 40, rng)
        shade = 1 + 0.06 * blotches + 0.018 * pores
        falling_light = 0.016 * np.minimum(canvas.u**2 + canvas.v**2, 25)
        side_light = rng.normal(0, 0.02) * np.clip(canvas.u, -5, 5)
        shade *= 1 - falling_light + side_light
        self._shade_eyelids(shade)
        shade *= 1 - self._brow() * np.float32(rng.uniform(0.3, 0.8) / 255)
        light, dark = SKIN_COLOURS if self.capture.colour else SKIN_GREYS
        return np.asarray(shade[..., None] * (light + (dark - light) * self.person.skin**2).astype(np.float32))

    def _shade_eyelids(self, shade: Array) -> None:
        upper = self.below_upper
        lower = self.above_lower
        crease = self.person.crease
        rng = self.rng
        between_corners = np.clip((self.person.width + 0.25 - np.abs(self.canvas.u)) / 0.6, 0, 1)

        def line(distance: Array, at: float, width: float, depth: float) -> Array:
            """A soft dark line, `at` iris radii outside an eyelid's edge."""
            return np.asarray(1 - depth * between_corners * bell(distance + at, width))

        has_make_up = self.capture.make_up
        shade *= line(upper, at=crease, width=0.045, depth=rng.uniform(0.05, 0.35))
        upper_hollow = line(upper, at=crease + 0.15, width=0.3, depth=0.12)
        lower_hollow = line(lower, at=0.55, width=0.14, depth=0.08)
        shade *= upper_hollow * lower_hollow
        liner_width, liner_depth = (0.17, 0.88) if has_make_up else (0.08, rng.uniform(0.3, 0.7))
        shade *= line(upper, at=0.04, width=liner_width, depth=liner_depth)
        lower_margin = line(lower, at=0.0, width=0.025, depth=0.2)
        lit_rim = line(lower, at=0.07, width=0.04, depth=-0.12)
        shade *= lower_margin * lit_rim
        shade *= line(lower, at=0.17, width=0.08, depth=rng.uniform(0.3, 0.8) if has_make_up else 0.1)

    def _brow(self) -> Array:
        rng = self.rng
        along = rng.uniform(-3, 3, BROW_HAIRS)
        arch = -2.2 - self.person.crease + 0.07 * along**2
        roots = self.canvas.place(np.stack([along, arch + rng.normal(0, 0.2, BROW_HAIRS)], 1))
        heading = np.pi / 2 - np.sign(self.person.skew) * rng.normal(1.15, 0.2, BROW_HAIRS)
        lengths = rng.uniform(0.3, 0.7, BROW_HAIRS) * self.radius
        brow = np.zeros(self.canvas.shape, np.uint8)
        draw_hairs(brow, roots, heading, lengths, max(1, round(self.radius / 90)), rng)
        return brow

    def glints(self) -> Array:
        """Opacity of the lamps' reflections, which sit on the cornea and so fall behind the pupil as the gaze turns."""
        canvas = self.canvas
        rng = self.rng
        is_colour = self.capture.colour
        pupil = self.geometry.boundaries()[0]
        middle = np.array([pupil.x, pupil.y]) - self.radius * (0.9 * np.sin(np.radians(self.capture.gaze)))
        middle += rng.normal(0, 0.2 if is_colour else 0.03, 2) * self.radius
        spots = LAMPS[rng.integers(2 if is_colour else 3)]
        is_ring = spots is LAMPS[-1]
        largest_infrared = 0.036 if is_ring else 0.075
        size = rng.uniform(0.03, 0.17) if is_colour else rng.uniform(0.028, largest_infrared)
        fine = 2**FRACTION_BITS
        layer = np.zeros(canvas.shape, np.uint8)
        axes = round(fine * size * self.radius), round(fine * size * self.radius * rng.uniform(0.8, 1.3))
        for x, y in np.rint(fine * (middle + spots * self.radius)).astype(int).tolist():
            cv2.ellipse(layer, (x, y), axes, 0, 0, 360, (255,), cv2.FILLED, cv2.LINE_AA, FRACTION_BITS)
        glints = blur(layer.astype(np.float32) / 255, 0.008 * self.radius + 0.3)
        if is_colour:  # the room, mirrored faintly
            near = np.hypot(canvas.x - pupil.x, canvas.y - pupil.y) < 0.8 * self.radius
            room = (noise(canvas.shape, self.radius / 2.5, rng) > 0.7) & near
            glints += blur(room.astype(np.float32), 0.03 * self.radius) * rng.uniform(0, 0.2)
        return np.minimum(glints, 1, dtype=np.float32)

    def behind_glasses(self, image: Array) -> tuple[Array, Array]:
        """The image behind a frame and a hazy lens, and the opacity of the lens's glare."""
        u = self.canvas.u
        v = self.canvas.v
        rng = self.rng
        half_width, half_height = rng.uniform(3.2, 4.2), rng.uniform(1.6, 2.6)
        rim = (np.abs(u / half_width) ** 3 + np.abs(v / half_height) ** 3) ** (1 / 3)  # 1 on a rounded rectangle
        frame = np.clip((rng.uniform(0.03, 0.1) - np.abs(rim - 1)) * 60, 0, 1)
        haze = (rim < 1) * np.float32(rng.uniform(0, 0.2))
        frame_level = rng.uniform(5, 90, 1)
        image = blend(blend(image, HAZE_LEVEL, haze), frame_level, frame)
        glare_u = rng.normal(0, 1.3)
        glare_v = rng.normal(0, 0.8)
        size = rng.uniform(0.1, 0.4)
        from_glare = np.hypot((u - glare_u) / 1.3, v - glare_v)
        glare = np.clip(3 - 2.5 * from_glare / size, 0, 1).astype(np.float32)
        return blend(image, GLARE_LEVEL, glare), glare
