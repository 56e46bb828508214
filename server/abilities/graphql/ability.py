"""One root field of the store's schema: how it is described, read, planned and read back."""

from dataclasses import dataclass
from typing import Any

from pydantic import ConfigDict

from server.abilities.graphql import answers
from server.abilities.graphql.facts import GATES, Facts, ability_name
from server.abilities.graphql.operation import Operation
from server.abilities.graphql.storefront import Storefront
from server.abilities.raw import RawArgs, longest_list
from server.abilities.rest.comparing import change, fields_of
from server.abilities.rest.guards import refuse_secrets
from server.changes.plan import Change, Observed, Plan, Sent, Step
from server.changes.planning import digest
from server.field_names import without_secrets
from server.magento.introspection import RootField
from server.magento.reader import StoreReader
from server.magento.request import ALL_VIEWS, GRAPHQL, StoreRequest
from server.session import Forbidden
from server.tools.kit.args import CallerAware, Confirmation
from server.tools.kit.schemas import Schema

_FINAL = "It is a raw mutation, and only Magento knows all that it does."
_UNSEEN = "Nothing can be read beforehand or afterwards: the outcome rests on Magento's answer."


class FieldArgs(CallerAware, RawArgs):
    model_config = ConfigDict(extra="allow")


class ConfirmableFieldArgs(Confirmation, FieldArgs):
    model_config = ConfigDict(extra="allow")


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldAbility:
    field: RootField
    facts: Facts
    storefront: Storefront
    refusal: str | None

    def describe_input(self) -> Schema:
        if self.refusal:
            return {"type": "object", "description": self.refusal}
        return self.storefront.schema.input_schema(self.field)

    async def read(self, store: StoreReader, args: FieldArgs) -> answers.Answer:
        operation = self._operation(args)
        answer = await store.get(await self._request(store, operation))
        return answers.Answer(
            result=answer["data"].get(self.field.name),
            errors=answers.errors_in(answer) or None,
            selected=operation.selected,
        )

    async def plan(self, store: StoreReader, args: FieldArgs) -> Plan:
        if self.refusal:
            raise Forbidden(self.refusal)
        operation = self._operation(args)
        refuse_secrets(operation.variables)
        request = await self._request(store, operation)
        name, given = self.field.name, fields_of(operation.variables)
        view = "the default view" if request.scope == ALL_VIEWS else f"the view {request.scope}"
        return Plan(
            summary=f"Run the GraphQL mutation {name} as a guest of {view}",
            entities=[f"GraphQL {name} {digest(operation.variables)[:12]}"],
            changes=[change(each, None, value, personal=self.facts.personal) for each, value in given.items()]
            or [Change(field="done", before=False, after=True, estimate=True)],
            effects=[self.facts.effect] if self.facts.effect else [],
            warnings=[_UNSEEN],
            steps=[Step(does=f"run {name}", request=request)],
            final_because=_FINAL,
            facts={"shown": answers.harmless_parts(operation.selected)},
            concerns=["raw"],
            listed_records=longest_list(operation.variables),
        )

    def kept(self, plan: Plan, answer: Any) -> Any:
        value = answer["data"].get(self.field.name)
        value = without_secrets(value, "" if isinstance(value, dict | list) else self.field.name)
        parts: Any = plan.facts["shown"]
        return {"data": {self.field.name: answers.only(parts, value)}, "errors": answer.get("errors")}

    async def read_back(self, store: StoreReader, sent: Sent) -> Observed:
        """With the answer lost it cannot tell, and the change is left to a person."""
        if not sent.answers:
            return Observed()
        shown = sent.answers[0]["data"][self.field.name]
        said_no = shown is False or (isinstance(shown, dict) and shown.get("result") is False)
        return Observed(
            happened=not said_no,
            result=shown if isinstance(shown, dict) else {} if shown is None else {"result": shown},
            notes=[
                f"It ran, but part of the answer failed. {each}"
                for each in answers.errors_in(sent.answers[0])
            ],
        )

    def _operation(self, args: FieldArgs) -> Operation:
        operation = self.storefront.schema.operation(self.field, args.model_extra or {})
        for entered in sorted(operation.types & GATES.keys()):
            if not args.caller_may_use(ability_name("query", GATES[entered])):
                raise Forbidden(
                    f"selection reaches into {entered}, which this connection may not see. Leave it out."
                )
        return operation

    async def _request(self, store: StoreReader, operation: Operation) -> StoreRequest:
        return StoreRequest(
            method="POST",
            path=GRAPHQL,
            body={"query": operation.document, "variables": operation.variables},
            scope=await self.storefront.scope(store),
            only_reads=self.field.kind == "query",
            keeps_errors=True,
        )
