"""What every recording of `frames run` must show, whoever made it."""

from recording import weight_under


def under(stacks, name):
    return [entry for entry in stacks if name in entry["stack"]]


def check_frames(case, stacks):
    total = sum(entry["weight"] for entry in stacks)
    paths = "calls_leaf;leaf", "asks_time", "calls_bare;bare;below_bare", "is_signalled;handler"
    for path in paths:
        case.assertAlmostEqual(weight_under(stacks, f"main;{path}") / total, 0.25, None, path, 0.1)
    case.assertLess(weight_under(stacks, "[incomplete stack]"), total / 30, stacks)
    for entry in under(stacks, "leaf"):
        case.assertIn(";main;calls_leaf;leaf;", ";".join([*entry["stack"], ""]))
    for entry in under(stacks, "handler"):
        case.assertIn(";main;is_signalled;syscall;", ";".join(entry["stack"]))
    in_libc = weight_under(stacks, "asks_time;clock_gettime")
    case.assertGreater(in_libc, weight_under(stacks, "asks_time") / 2)
