"""The workloads under a bare LD_PRELOAD."""

import unittest

from recording import LIBRARY, WorkloadChecks


class UnderPreload(WorkloadChecks, unittest.TestCase):
    def recorded(self, command):
        return ["env", f"LD_PRELOAD={LIBRARY}", f"PTOP_OUTPUT={self.capture}", *command]


if __name__ == "__main__":
    unittest.main()
