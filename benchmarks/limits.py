"""How long an input just past each limit takes to be refused, and how much memory the command then holds.

    python benchmarks/limits.py [--folder]

`--folder` also makes a folder of a million files, which takes a while.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAKE_IMAGE = "import sys; from PIL import Image; Image.new('1', (9000, 9000)).save(sys.argv[1])"


def refuse(what, *words):
    started = time.perf_counter()
    command = subprocess.Popen([sys.executable, "-m", "irisstudio", *words], stderr=subprocess.PIPE, text=True)
    message = command.stderr.read().strip()
    usage = os.wait4(command.pid, 0)[2]
    spent, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{what:24} {spent:5.2f} s ({cpu:.2f} s CPU) {usage.ru_maxrss / 1024:4.0f} MB  {message[-70:]}")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, "-c", MAKE_IMAGE, folder / "huge.png"], check=True)
        refuse("81 megapixels", "match", folder / "huge.png", folder / "huge.png")
        with (folder / "large.csv").open("wb") as file:
            file.truncate(256 * 2**20 + 1)
        refuse("a list over 256 MB", "new", folder / "a.iris", folder / "large.csv")
        with (folder / "long.csv").open("w") as file:
            file.write("image,eye\n")
            file.writelines(f"{k // 10}/{k}.png,{k // 10}\n" for k in range(1_000_001))
        refuse("1,000,001 rows", "new", folder / "a.iris", folder / "long.csv")
        if "--folder" in sys.argv:
            for k in range(1_000_001):
                if k % 1000 == 0:
                    (inner := folder / "many" / str(k)).mkdir(parents=True)
                    (inner / "first").touch()
                os.link(f"{inner}/first", f"{inner}/{k}.png")
            refuse("1,000,001 files", "new", folder / "a.iris", folder / "many")


if __name__ == "__main__":
    main()
