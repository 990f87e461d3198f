"""The workloads under a bare LD_PRELOAD."""

import unittest

from record_case import LIBRARY
from recording import WorkloadCase, WorkloadChecks


class UnderPreload(WorkloadChecks, WorkloadCase):
    def recorded(self, command):
        return ["env", f"LD_PRELOAD={LIBRARY}", f"PTOP_OUTPUT={self.capture}", *command]


if __name__ == "__main__":
    unittest.main()
