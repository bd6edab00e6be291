from typing import IO, Any

import msgspec
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser


class StrictJSONParser(JSONParser):
    """Python's own parser lets lone surrogates through, which no database can store."""

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            return msgspec.json.decode(stream.read().decode(parser_context["encoding"]))
        except (ValueError, LookupError, RecursionError) as error:
            raise ParseError(f"The body is not valid JSON: {error}") from None
