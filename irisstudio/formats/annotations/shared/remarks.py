"""What an import or an export has to say about some of its images."""

from irisstudio.core.support.words import counted


class Remarks:
    """Gathers each sentence with the images that it applies to, so that a thousand of them make one line."""

    def __init__(self) -> None:
        self._images: dict[str, dict[str, None]] = {}

    def add(self, sentence: str, image: str) -> None:
        self._images.setdefault(sentence, {})[image] = None

    def update(self, other: "Remarks") -> None:
        for sentence, images in other._images.items():
            self._images.setdefault(sentence, {}).update(images)

    def sentences(self) -> list[str]:
        return [f"{sentence.rstrip('.')} ({_examples(list(images))})." for sentence, images in self._images.items()]


def _examples(images: list[str]) -> str:
    return images[0] if len(images) == 1 else f"{counted(len(images), 'image')}, such as {min(images)}"
