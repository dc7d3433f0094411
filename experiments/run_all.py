"""Every experiment on one set, which is segmented once for all but Lefèvre's."""

import error_rates
import garza
import hybrid
import kim_cho
import lefevre
import occlusion
import rodrigues
import sweeps
from common import main

EXPERIMENTS = [each.run for each in (error_rates, occlusion, sweeps, hybrid, rodrigues, lefevre, garza, kim_cho)]

if __name__ == "__main__":
    main(*EXPERIMENTS)
