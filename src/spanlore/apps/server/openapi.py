"""What /docs says of refusals and of the token. The guard and the handlers make them, so no route declares them."""

from fastapi import FastAPI

_REFUSAL = {"type": "object", "required": ["detail"], "properties": {"detail": {"type": "string"}}}
_OF_A_BODY = {
    400: "A mistake in the request, which `detail` explains",
    413: "The body is too large, or holds too many texts",
    422: "The body does not have this form",
}
_EXTRACTING = ("/extract", "/predict")


def describe_refusals(app: FastAPI, with_token: bool) -> None:
    schema = app.openapi()  # FastAPI keeps this object, and serves it
    components = schema["components"]
    components["schemas"] = {
        k: v for k, v in components["schemas"].items() if not k.endswith("ValidationError")
    }
    components["schemas"]["Refusal"] = _REFUSAL
    if with_token:
        components["securitySchemes"] = {
            name: {"type": "http", "scheme": name} for name in ("bearer", "basic")
        }
    for path, operations in schema["paths"].items():
        for operation in operations.values():
            reasons = {403: "The request came from another site's page"}
            if path in _EXTRACTING:
                reasons |= _OF_A_BODY | {
                    429: "Too many requests are waiting; try again after `Retry-After` seconds"
                }
            if with_token and path != "/health":
                operation["security"] = [{"bearer": []}, {"basic": []}]
                reasons[401] = "The token is missing or wrong"
            content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
            for status, reason in sorted(reasons.items()):
                operation["responses"][str(status)] = {"description": reason, "content": content}
