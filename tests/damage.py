"""What happens to files on real disks."""

import numpy as np


def damage(path, seed):
    """Cut the file short, flip one bit, or blank a stretch of it."""
    data, random = bytearray(path.read_bytes()), np.random.default_rng(seed)
    place = int(random.choice(np.flatnonzero(np.frombuffer(data, np.uint8))))
    if seed % 3 == 0:
        del data[place if seed else 0 :]
    elif seed % 3 == 1:
        data[place] ^= 1 << int(random.integers(8))
    else:
        data[place : place + 64] = bytes(len(data[place : place + 64]))
    path.write_bytes(data)
