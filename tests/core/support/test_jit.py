import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from damage import damage

from irisstudio.core.support.jit import kernel


def test_a_kernel_runs_where_its_cache_has_no_place():
    nowhere = eval("lambda value: value + 1")  # with no source file, as with no folder to write, numba finds no cache
    assert kernel(nowhere)(2) == 3


def loaded_anew(path):
    """As in another run."""
    spec = spec_from_file_location("doubling", path)
    module = sys.modules["doubling"] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.doubled


def test_a_damaged_cache_is_compiled_again_and_then_sound(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "doubling", None)
    path = tmp_path / "doubling.py"
    path.write_text("from irisstudio.core.support.jit import kernel\n\n@kernel\ndef doubled(x):\n    return 2 * x\n")
    first = loaded_anew(path)
    assert first(4) == 8
    files = sorted(Path(first.stats.cache_path).glob("*.nb[ic]"))
    assert len(files) == 2
    for seed in range(12):
        damage(files[seed % 2], seed // 2)
        again = loaded_anew(path)
        assert (again(4), sum(again.stats.cache_hits.values())) == (8, 0)
        healed = loaded_anew(path)
        assert (healed(4), sum(healed.stats.cache_hits.values())) == (8, 1)
