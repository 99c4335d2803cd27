"""How a change could break a program that was written for an earlier release."""

_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_EXACT = ("format", "multipleOf")


def in_names(old, new):
    for name, was in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        yield from (f"{name} has lost {one}" for one in was["offers"] if one not in new[name]["offers"])
        yield from (f"{name} now needs {one}" for one in new[name]["needs"] if one not in was["needs"])


def in_openapi(old, new):
    for path, methods in _inlined(old, old["paths"]).items():
        for method, was in methods.items():
            if now := new["paths"].get(path, {}).get(method):
                yield from (
                    f"{method.upper()} {path}: {one}" for one in _in_operation(was, _inlined(new, now))
                )
            else:
                yield f"{method.upper()} {path} is gone"
    for kind, was in old["x-live-events"].items():
        now = new["x-live-events"].get(kind, {"streams": [], "data": []})
        yield from (
            f"{kind} has lost {one}"
            for part in ("streams", "data")
            for one in was[part]
            if one not in now[part]
        )


def _inlined(document, part):
    if isinstance(part, list):
        return [_inlined(document, one) for one in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        return _inlined(document, document["components"]["schemas"][part["$ref"].rpartition("/")[2]])
    return {name: _inlined(document, value) for name, value in part.items()}


def _in_operation(was, now):
    if was["operationId"] != now["operationId"]:
        yield "its operationId has changed"
    if now["x-callers"] != ["anyone"]:
        yield from (f"{who} may no longer call it" for who in was["x-callers"] if who not in now["x-callers"])
    yield from _compare(_parameters(was), _parameters(now), "parameters", sent=True)
    if "requestBody" in now and "requestBody" not in was and now["requestBody"].get("required"):
        yield "it now needs a body"
    yield from _in_content(was.get("requestBody", {}), now.get("requestBody", {}), "body", sent=True)
    for status, answer in was["responses"].items():
        if status in now["responses"]:
            yield from _in_content(answer, now["responses"][status], status, sent=False)
        else:
            yield f"it no longer answers {status}"


def _parameters(operation):
    named = {f"{one['in']} {one['name']}": one for one in operation.get("parameters", ())}
    return {
        "properties": {name: one["schema"] for name, one in named.items()},
        "required": [name for name, one in named.items() if one["required"]],
    }


def _in_content(was, now, place, sent):
    for media_type, content in was.get("content", {}).items():
        if media_type in now.get("content", {}):
            yield from _compare(
                content.get("schema", {}), now["content"][media_type].get("schema", {}), place, sent
            )
        else:
            yield f"{place} is no longer {media_type}"


def _compare(was, now, place, sent):
    """What is sent may only come to allow more. What is answered may only gain fields and named values."""
    if "anyOf" in was or "anyOf" in now:
        olds, news = was.get("anyOf", [was]), now.get("anyOf", [now])
        for one in olds if sent else news:
            pairs = [(one, other) for other in news] if sent else [(other, one) for other in olds]
            yield from min((list(_compare(*pair, place, sent)) for pair in pairs), key=len)
        return
    if was.get("type") != now.get("type") and (now if sent else was).get("type"):
        yield f"{place} was {was.get('type')}, and can be {now.get('type')}"
        return
    if "enum" in now:
        yield from (
            f"{place} has lost {one}"
            for one in was.get("enum", ["any value"] * sent)
            if one not in now["enum"]
        )
    yield from (f"{place} has a new {limit}" for limit in (_narrowed(was, now) if sent else ()))
    if not sent and was.get("format") not in (None, now.get("format")):
        yield f"{place} has a new format"
    fields, needed_then, needed_now = (
        now.get("properties", {}),
        was.get("required", []),
        now.get("required", []),
    )
    for name, field in was.get("properties", {}).items():
        if name not in fields or (not sent and name in needed_then and name not in needed_now):
            yield f"{place} has lost {name}"
        else:
            yield from _compare(field, fields[name], f"{place}.{name}", sent)
    yield from (f"{place} now needs {name}" for name in needed_now if sent and name not in needed_then)
    for inner in ("items", "additionalProperties"):
        if isinstance(was.get(inner), dict) and isinstance(now.get(inner), dict):
            yield from _compare(was[inner], now[inner], f"{place}[]", sent)


def _narrowed(was, now):
    yield from (limit for limit in _FLOORS if limit in now and (limit not in was or now[limit] > was[limit]))
    yield from (
        limit for limit in _CEILINGS if limit in now and (limit not in was or now[limit] < was[limit])
    )
    yield from (limit for limit in (*_EXACT, "const") if limit in now and now[limit] != was.get(limit))
    # A pattern may gain an alternative, as ^A$ becomes ^(?:A|B)$.
    old, new = was.get("pattern", ""), now.get("pattern")
    yield from (
        ["pattern"] if new and new != old and not (old and new.startswith(f"^(?:{old[1:-1]}|")) else []
    )
    yield from (["default"] if "default" in was and now.get("default") != was["default"] else [])
