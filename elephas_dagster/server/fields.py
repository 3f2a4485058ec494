"""The limits as types of parameters, so that the schemas of MCP and HTTP state them."""

from typing import Annotated

from pydantic import Field

from elephas_dagster.common import limits

Limit = Annotated[int, Field(ge=limits.PAGE.least, le=limits.PAGE.most)]
Offset = Annotated[int, Field(ge=limits.OFFSET.least, le=limits.OFFSET.most)]
Results = Annotated[int, Field(ge=limits.RESULTS.least, le=limits.RESULTS.most)]
Depth = Annotated[int, Field(ge=limits.DEPTH.least, le=limits.DEPTH.most)]
Budget = Annotated[int, Field(ge=limits.BUDGET.least, le=limits.BUDGET.most)]
Wait = Annotated[int, Field(ge=limits.WAIT_MS.least, le=limits.WAIT_MS.most)]

Text = Annotated[str, Field(max_length=limits.TEXT.most)]
Name = Annotated[Text, Field(min_length=1)]
Label = Annotated[str, Field(min_length=1, max_length=limits.NAME.most)]
Topic = Annotated[str, Field(min_length=1, max_length=limits.TOPIC.most)]
Question = Annotated[str, Field(max_length=limits.QUESTION.most)]
# An address has no room for the longest text, but it has for the longest name.
InAddress = Annotated[str, Field(max_length=limits.NAME.most)]
NameInAddress = Annotated[InAddress, Field(min_length=1)]
Time = Annotated[str, Field(max_length=limits.TIME.most, description="An ISO 8601 date or time.")]
Variants = Annotated[tuple[Question, ...], Field(max_length=limits.VARIANTS.most)]
References = Annotated[tuple[Name, ...], Field(max_length=limits.REFERENCES.most)]
