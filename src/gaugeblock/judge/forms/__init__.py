"""The forms of a tolerance. Each is a module here, its keys below, and a line of `FORMS`."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, Self

from pydantic import Field, StrictBool, model_validator

from gaugeblock.contract.base import Amount, Count, Model, Positive
from gaugeblock.loading import loaded

if TYPE_CHECKING:
    from gaugeblock.judge.forms.base import Form


class Registered(NamedTuple):
    code: str
    keys: tuple[str, ...]  # any of these, once it is set, chooses the form


# The first is the form of a tolerance that sets nothing.
FORMS = (
    Registered("gaugeblock.judge.forms.band:Band", ("absolute", "relative", "scale")),
    Registered("gaugeblock.judge.forms.ulps:Ulps", ("ulps",)),
    Registered("gaugeblock.judge.forms.mse:MeanSquaredError", ("mse",)),
)


class Tolerance(Model):
    """How far a number may be from its reference. With nothing set, it must be equal."""

    absolute: Amount = 0.0
    relative: Amount = 0.0
    relative_floor: Amount = 0.0
    rule: Literal["sum", "max"] = "sum"
    scale: Literal["value", "peak"] = "value"
    ulps: Annotated[Count, Field(le=2**53)] | None = None
    mse: Amount | None = None
    period: Positive | None = None
    up_to_sign: StrictBool | Literal["columns", "rows"] = False
    reason: str | None = None

    def _chosen_forms(self) -> dict[str, Registered]:
        """Each form that a key chooses, by the first such key."""
        fields = type(self).model_fields
        chosen = {}
        for form in FORMS:
            keys = [key for key in form.keys if self.__dict__[key] != fields[key].default]
            if keys:
                chosen[keys[0]] = form
        return chosen

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        keys = list(self._chosen_forms())
        if len(keys) > 1:
            raise ValueError(f"{keys[0]!r} and {keys[1]!r} are two forms of tolerance that each stand alone; give one")
        if self.period is not None and max(self.absolute, (self.mse or 0) ** 0.5) >= self.period / 2:
            raise ValueError("no error is above half the 'period', so nothing could fail this tolerance")
        return self

    def require_plain(self, key: str) -> None:
        """For a tolerance under which single values pair."""
        if self.form.spans_term or self.period or self.up_to_sign:
            raise ValueError(
                f"{key!r} judge each key alone, so they take no 'mse', 'scale: peak', 'period' or 'up_to_sign'"
            )

    @cached_property
    def form(self) -> "Form":
        registered = next(iter(self._chosen_forms().values()), FORMS[0])
        form: Form = loaded(registered.code)(self)
        return form

    def __str__(self) -> str:
        settings = self.model_dump(exclude_defaults=True, exclude={"reason"})
        return " ".join(f"{key}={value}" for key, value in settings.items()) or "exact"


EXACT = Tolerance.model_construct()
