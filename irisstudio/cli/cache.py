"""`irisstudio cache`."""

from typing import Annotated

from irisstudio.cli.app import OTHER, AsJson, app, option
from irisstudio.cli.common import show, tell


@app.command(group=OTHER)
def cache(*, clear: Annotated[bool, option("Remove all that it holds.")] = False, json: AsJson = False) -> None:
    """Show or clear the cache of projects' templates and distances."""
    from irisstudio.workflows.runtime.cache import Cache

    store = Cache()
    if clear:
        tell(f"Cleared {store.clear() / 1e6:,.1f} MB.")
    show({"folder": str(store.folder), "size_mb": round(store.size() / 1e6), "limit_mb": store.limit // 10**6}, json)
