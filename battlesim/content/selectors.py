"""How content says which units it means."""

from typing import Annotated, Any

import attrs

from battlesim.content.fields import AnyFormula, Condition, Counted, Names, Ref
from battlesim.content.formula import Formula
from battlesim.inputs.problems import Invalid
from battlesim.inputs.structure import Id

Single = Annotated[Id, Ref("single")]


@attrs.frozen(kw_only=True)
class Selector:
    """Units `from` some groups, `where` a condition holds, put in `order`, of which to `take` the first few."""

    from_: Annotated[Names, Ref("group")]
    of: Single | None = None
    where: Condition | None = None
    order: AnyFormula | None = None
    weight: AnyFormula | None = None
    take: Counted | None = None

    @staticmethod
    def expand(value: Any) -> Any:
        return {"from": value} if isinstance(value, str | list | tuple) else value

    @property
    def shuffles(self) -> bool:
        return is_random(self.order)

    def __attrs_post_init__(self) -> None:
        if not self.from_:
            raise Invalid("must not be empty", "from")
        if self.order is not None and self.weight is not None:
            raise Invalid('a "weight" makes the order random, so leave out "order"', "order")
        if self.take is None and (self.order is not None or self.weight is not None):
            raise Invalid('add "take" to say how many to choose')


def is_random(order: Formula | None) -> bool:
    return order is not None and order.term.spell() == "random"
