from irisstudio.core.jit import kernel


def test_a_kernel_runs_where_its_cache_has_no_place():
    nowhere = eval("lambda value: value + 1")  # with no source file, as with no folder to write, numba finds no cache
    assert kernel(nowhere)(2) == 3
