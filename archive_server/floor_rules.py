"""The rules that releases up to 0.2.0 stored with an epoch. No soak runs under them, but their epochs are recounted."""

from pydantic import ConfigDict, Field

from archive_server.models import Standing
from archive_server.promotion import RoleRules
from archive_server.wilson import wilson_bounds


class FloorRules(RoleRules):
    model_config = ConfigDict(extra="allow")  # the fields by which those releases' soaks ended a race

    caution: float = Field(ge=0, le=5, description="Standard errors by which a challenger must lead.")
    keeping_confidence: float = Field(default=0.84, ge=0, le=5)

    def floor_of(self, standing: Standing) -> float:
        return standing.mean - self.caution * standing.error

    def beats(self, challenger: Standing, elite: Standing) -> bool:
        return (self.floor_of(challenger), challenger.tiebreak) > (elite.mean, elite.tiebreak)

    def _allowances(self, standing: Standing) -> tuple[float, float]:
        return 1, wilson_bounds(standing.in_role, standing.samples, self.keeping_confidence)[0]
