"""Rules, judgments and reports as this package gives them. Each extends a record of the first release."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ._values import listed, wit_name
from .wit import findings, guards, judging, registry, reporting, verdicts
from .wit.types import Problem


@dataclass(frozen=True, kw_only=True)
class Patterns(findings.Patterns):
    """How a rule's situation and action are recognised, such as `Patterns(prevent=["run:pytest"])`."""

    unless: Sequence[str] = field(default_factory=list)
    """The rule is not broken in a session where this matches anywhere."""
    if_: Sequence[str] = field(default_factory=list)
    """The situation arises only once this has matched."""


@dataclass(frozen=True, kw_only=True)
class Change(findings.Change):
    """A rule. `registry.rule` in the WIT documents each field."""

    patterns: Patterns
    line: int | None
    end_line: int | None
    examples: str | None
    guard: registry.GuardMode
    guarded_since: datetime | None


@dataclass(frozen=True, kw_only=True)
class ChangeList(findings.ChangeList):
    changes: Sequence[Change]


@dataclass(frozen=True, kw_only=True)
class Judgment(judging.Judgment):
    """One rule in one session. `verdicts.rule-judgment` in the WIT documents each field."""

    client: str
    occasions: verdicts.Occasions
    blocked: int
    why_unknown: str | None


@dataclass(frozen=True, kw_only=True)
class Hearing(judging.Hearing):
    judgments: Sequence[Judgment]


@dataclass(frozen=True, kw_only=True)
class OccasionsByPeriod:
    before: verdicts.Occasions
    after: verdicts.Occasions


@dataclass(frozen=True, kw_only=True)
class ChangeReport(reporting.ChangeReport):
    """The record of one rule. `verdicts.rule-report` in the WIT documents each field."""

    change: Change
    rank: int
    standing: verdicts.Standing
    occasions: OccasionsByPeriod
    blocked: int
    guard: guards.GuardEffect | None
    unknown: int
    """How many sessions are in no tally because they are `unknown`."""
    unknown_reasons: Sequence[verdicts.UnknownSessions]


@dataclass(frozen=True, kw_only=True)
class Overview(reporting.Overview):
    changes: Sequence[ChangeReport]


def flagged(patterns: findings.Patterns) -> list[registry.FlaggedPattern]:
    """`patterns` as the component takes them."""
    if not isinstance(patterns, findings.Patterns):
        raise TypeError(f"patterns must be a Patterns, not {type(patterns).__name__}")
    return [
        registry.FlaggedPattern(flag=wit_name(name), pattern=pattern)
        for name, items in vars(patterns).items()
        for pattern in listed(name, items)
    ]


def to_change(rule: registry.Rule) -> Change:
    lists = {
        flag.name: [each.pattern for each in rule.patterns if each.flag == wit_name(flag.name)]
        for flag in dataclasses.fields(Patterns)
    }
    return Change(**fields_of(Change, rule, patterns=Patterns(**lists)))


def to_judgment(judgment: verdicts.RuleJudgment) -> Judgment:
    return Judgment(**fields_of(Judgment, judgment, change=judgment.rule))


def to_overview(report: verdicts.Report, registry_problems: Sequence[Problem]) -> Overview:
    changes = []
    for record in report.rules:
        fields = fields_of(
            ChangeReport,
            record,
            change=to_change(record.rule),
            occasions=OccasionsByPeriod(before=record.occasions_before, after=record.occasions_after),
            unknown=sum(group.sessions for group in record.unknown),
            unknown_reasons=record.unknown,
        )
        changes.append(ChangeReport(**fields))
    return Overview(changes=changes, problems=[*registry_problems, *report.problems])


def fields_of(kind: type[Any], source: object, **given: object) -> dict[str, Any]:
    """A value for each field of the dataclass `kind`: the one that is `given`, or else that of `source`."""
    values = vars(source) | given
    return {each.name: values[each.name] for each in dataclasses.fields(kind)}
