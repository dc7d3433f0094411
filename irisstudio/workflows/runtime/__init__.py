"""How work runs: jobs, pools, the cache and clusters."""
