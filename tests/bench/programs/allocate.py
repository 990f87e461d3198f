"""Makes and drops small objects, as a program that handles records does."""

import json

records = [
    {"id": i, "name": f"item {i}", "tags": ["a", str(i)], "size": i / 7} for i in range(20000)
]
for _ in range(8):
    records = json.loads(json.dumps(records))
    by_name = {record["name"].upper(): record for record in records}
    words = sorted(" ".join(by_name).split())
