from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator


@cache
def api_schema() -> dict[str, Any]:
    """It takes a quarter of a second to make, and is the same for everyone."""
    return dict(SchemaGenerator().get_schema(public=True))


class RememberedSchema(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> dict[str, Any]:
        return api_schema()
