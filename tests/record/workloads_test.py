"""The workloads under `ptop record`."""

import unittest

from recording import WorkloadCase, WorkloadChecks


class UnderRecord(WorkloadChecks, WorkloadCase):
    pass


if __name__ == "__main__":
    unittest.main()
