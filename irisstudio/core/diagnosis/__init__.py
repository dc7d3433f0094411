"""Why a pair fails."""
