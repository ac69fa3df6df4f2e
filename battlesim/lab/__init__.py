"""The method of a simulation study: seeded replications, intervals across them, and workers. It knows no game."""

from battlesim.lab.estimates import Estimate, mean_of, mean_of_sums, ratio_of, share_of, t_quantile
from battlesim.lab.replications import Progress, Replications, replicate, replicate_until, replication_seed, stages
from battlesim.lab.workers import Workers

__all__ = [
    "Estimate",
    "Progress",
    "Replications",
    "Workers",
    "mean_of",
    "mean_of_sums",
    "ratio_of",
    "replicate",
    "replicate_until",
    "replication_seed",
    "share_of",
    "stages",
    "t_quantile",
]
