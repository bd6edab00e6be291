from typing import IO, Any

import orjson
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser


class StrictJSONParser(JSONParser):
    """Python's own parser lets lone surrogates through, and deep nesting exhausts its stack."""

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            return orjson.loads(stream.read().decode(parser_context["encoding"]))
        except (ValueError, LookupError) as error:
            raise ParseError(f"The body is not valid JSON: {error}") from None
