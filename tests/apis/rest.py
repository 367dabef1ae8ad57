"""Checks recorded REST exchanges against OpenAPI descriptions: routes, parameters, bodies, replies."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft4Validator

Json = Any

# The start of each service's paths on the tests' server.
PREFIXES = {"github": "/github", "gitlab": "/gitlab", "jira": "/jira", "bitbucket": "/bitbucket"}
# Bitbucket describes these once, in the introduction to its API.
PAGING = {"bitbucket": {"page", "pagelen"}}
# Routes that are newer than the descriptions on npm, or that GitLab's description leaves out.
MAY_BE_MISSING = {
    "jira": r"/search/jql$",
    "bitbucket": r"/conflicts$|/file-conflicts/",
    "gitlab": r"/(notes|labels|resource_label_events|user|users/\d+|self|epics/\d+/issues)$",
}


def load(variable: str) -> Json:
    return json.loads(Path(os.environ[variable]).read_text())


def resolve(description: Json, node: Json) -> Json:
    """Follows a reference. One to a part that the file lacks gives a schema that takes anything."""
    while "$ref" in node:
        parts = node["$ref"].split("/")[1:]
        node = description
        for part in parts:
            node = node.get(part, {})
    return node


def without_nulls(value: Json) -> Json:
    """The services send null for what is unset, though their descriptions seldom say so."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def schema_faults(description: Json, holder: Json, value: Json) -> Iterator[str]:
    schema = resolve(description, holder).get("content", {}).get("application/json", {}).get("schema")
    if schema and value is not None:
        validator = Draft4Validator({**schema, "components": description["components"]})
        for error in validator.iter_errors(without_nulls(value)):
            if not (error.validator == "required" and error.message.split("'")[1] in value):
                yield error.message[:200]


def find_route(description: Json, path: str) -> str | None:
    patterns = {route: re.sub(r"\\{.*?\\}", "[^/]+", re.escape(route)) for route in description["paths"]}
    matching = [route for route, pattern in patterns.items() if re.fullmatch(pattern, path)]
    return min(matching, key=lambda route: route.count("{"), default=None)


def call_faults(service: str, description: Json, route: str, call: Json) -> Iterator[str]:
    item = description["paths"][route]
    operation = item.get(call["method"].lower())
    if operation is None:
        yield f"there is no {call['method']}"
        return
    if operation.get("deprecated"):
        yield "it is deprecated"
    listed = item.get("parameters", []) + operation.get("parameters", [])
    parameters = {it["name"]: it for it in (resolve(description, it) for it in listed)}
    for name, value in call["query"].items():
        if name not in parameters and name not in PAGING.get(service, ()):
            yield f"there is no parameter {name}"
        parameter = parameters.get(name, {})
        if value not in parameter.get("schema", parameter).get("enum", [value]):
            yield f"{name} cannot be {value}"
    yield from schema_faults(description, operation.get("requestBody", {}), call["body"])
    response = operation["responses"].get(str(call["status"]))
    if response is not None:
        yield from schema_faults(description, response, call["reply"])
    elif call["status"] < 400:
        yield f"it never answers {call['status']}"


def documents(value: Json) -> Iterator[Json]:
    """Each piece of Jira's rich text in a body."""
    if isinstance(value, dict) and value.get("type") == "doc":
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from documents(item)


def check(service: str, calls: list[Json]) -> bool:
    description = load(f"{service.upper()}_API")
    if service == "jira":
        # The JavaScript that packed the copy on npm lost this property, for its name.
        description["components"]["schemas"]["ChangeDetails"]["properties"].setdefault("toString", {})
    faults: set[str] = set()
    routes: dict[str, str | None] = {}
    for call in calls:
        path = call["path"].removeprefix(PREFIXES[service])
        if path not in routes:
            routes[path] = find_route(description, path)
        route = routes[path]
        if route:
            faults.update(f"{route}: {it}" for it in call_faults(service, description, route, call))
        elif not re.search(MAY_BE_MISSING.get(service, "^$"), path):
            faults.add(f"{path}: there is no such route")
    texts = {json.dumps(text) for text in documents(calls)}
    rich_text = Draft4Validator(load("RICH_TEXT_SCHEMA"))
    faults.update(f"bad rich text: {text[:400]}" for text in texts if not rich_text.is_valid(json.loads(text)))
    for fault in sorted(faults):
        print(f"{service}: {fault}", file=sys.stderr)
    unknown = sorted({re.sub(r"/\d+", "/N", path) for path, route in routes.items() if not route})
    print(f"{service}: {len(calls)} exchanges, {len(faults)} faults; not described: {unknown}")
    return bool(calls) and not faults


def main() -> None:
    lines = set(Path(os.environ["FIREGATE_TRAFFIC"]).read_text().splitlines())
    calls = [call for call in map(json.loads, lines) if "operationName" not in (call["body"] or {})]
    is_sound = True
    for service, prefix in PREFIXES.items():
        if f"{service.upper()}_API" in os.environ:
            is_sound &= check(service, [call for call in calls if call["path"].startswith(prefix)])
        else:
            print(f"{service}: not checked, since {service.upper()}_API names no description")
    sys.exit(0 if is_sound else 1)


if __name__ == "__main__":
    main()
