import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where every program is meant to be installed, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("BATTLESIM_NO_SKIPS"):
        report.outcome = "failed"
    return report
