"""What the schema tests share: the built program, the captures, and an independent validator."""

import json
import os
import subprocess
import warnings
from pathlib import Path

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)
    from jsonschema import Draft202012Validator, RefResolver

HERE = Path(__file__).resolve().parent
SCHEMAS = HERE.parent.parent / "schema"
BUILD = Path(os.environ.get("PTOP_BUILD", "build"))
GAME, OVERFLOW, BROWSER = (
    HERE / "data" / f"{name}.json" for name in ("game", "overflow", "browser")
)


def ptop(*arguments, document=None):
    """Runs ptop with --json, and the document on its standard input."""
    return subprocess.run(
        [BUILD / "ptop", *arguments, "--json"],
        input=json.dumps(document).encode(),
        capture_output=True,
        timeout=60,
        check=False,
    )


def forbid_unlisted_keys(schema):
    if schema.get("type") == "object":
        schema["additionalProperties"] = False
    return schema


def validator(name, strict=False):
    """The published schemas allow new keys. A strict validator finds those that they omit."""
    hook = forbid_unlisted_keys if strict else None
    store = {
        path.as_uri(): json.loads(path.read_text(), object_hook=hook)
        for path in SCHEMAS.glob("*.json")
    }
    uri = (SCHEMAS / f"{name}.schema.json").as_uri()
    Draft202012Validator.check_schema(store[uri])
    return Draft202012Validator(store[uri], resolver=RefResolver(uri, store[uri], store=store))


def checked_result(case, command, *arguments, document=None, status=0):
    """What a command prints. The test case fails unless the status and the schema are right."""
    run = ptop(command, *arguments, document=document)
    case.assertEqual(run.returncode, status, run.stderr)
    result = json.loads(run.stdout)
    validator(command, strict=True).validate(result)
    return result
