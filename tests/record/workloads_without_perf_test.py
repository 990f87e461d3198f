"""The workloads with perf_event_open refused, as it is in most containers."""

import unittest

from record_case import WORKLOADS
from recording import WorkloadCase, WorkloadChecks


class WithoutPerf(WorkloadChecks, WorkloadCase):
    split_slack, threads_slack = 0.09, 0.15  # samples come only at the kernel's tick

    def recorded(self, command):
        return [str(WORKLOADS / "without_perf"), *super().recorded(command)]


if __name__ == "__main__":
    unittest.main()
