"""The workloads under `ptop record`."""

import unittest

from recording import WorkloadChecks


class UnderRecord(WorkloadChecks, unittest.TestCase):
    pass


if __name__ == "__main__":
    unittest.main()
