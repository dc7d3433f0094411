from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.evaluation.columns import column_values, columns_of
from irisstudio.workflows.evaluation.plan import choose_gallery

IMAGES = [
    ImageRef("a", "a", columns={"session": "1"}, attributes={"off-angle": "yes", "Eye colour": "blue"}),
    ImageRef("b", "b", columns={"session": "2"}),
]


def test_attributes_group_images_as_columns_do():
    assert columns_of(IMAGES) == ["session", "off_angle", "eye_colour"]
    assert column_values(IMAGES, "off-angle") == ["yes", "no"]
    assert column_values(IMAGES, "eye colour") == ["blue", ""]
    assert choose_gallery(IMAGES, "off-angle=no") == ["b"]
