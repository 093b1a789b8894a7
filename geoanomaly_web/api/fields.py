from typing import Annotated

from pydantic import StringConstraints

# PostgreSQL takes no NUL.
Text = Annotated[str, StringConstraints(max_length=5000, pattern=r"^[^\x00]*$")]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=180, pattern=r"^\P{Cc}*$")]
