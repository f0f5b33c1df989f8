from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A table of the configuration file. Each setting's docstring is its documentation."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
        use_attribute_docstrings=True,
    )
