"""Answers each request on standard input with one line of JSON. docs/embedding.md describes both."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime

import takeback


def visit(method):
    def call(t, session, undelivered=False, **options):
        with suppress(ConnectionError), getattr(t.session(session, **options), method)() as notice:
            if undelivered:
                raise ConnectionError
            return {"notice": notice and notice.split("\n")}
        return {"notice": None}

    return call


def patterns(lists):
    return takeback.Patterns(**{"if_" if flag == "if" else flag: items for flag, items in lists.items()})


def noted(method):
    def call(t, **options):
        parsers = {"at": datetime.fromisoformat, "patterns": patterns}
        parsed = {key: parse(options[key]) for key, parse in parsers.items() if key in options}
        result = getattr(t, method)(**options | parsed)
        return {"id": result.obs_id, "tiers": result.tiers}

    return call


def receipt(result):
    return asdict(result) | {"problems": result.warnings}


def listing(t, **options):
    result = t.list(**options)
    return {"withdrawals": [json.loads(row.json) for row in result.withdrawals], "problems": result.problems}


def judge(t, transcript, log=None):
    if log is None:
        return t.judge(transcript)
    entries = [takeback.LogEntry(**entry | {"time": datetime.fromisoformat(entry["time"])}) for entry in log["entries"]]
    return t.judge(takeback.Log(**log | {"entries": entries}, name=transcript))


def guard(t, session, steps):
    guards, decisions = t.guard(session), []
    for step in steps:
        if "prompt" in step:
            guards.report_prompt(step["prompt"])
            continue
        call = takeback.ToolCall(step["tool"], step["input"]) if "tool" in step else None
        decision = guards.check_call(call) if call else guards.check_stop(step["stop"])
        decisions.append({"action": decision.action, "lines": decision.message and decision.message.split("\n")})
        if call and decision.action != "refuse":
            guards.report_result(call, succeeded=True)
    return {"decisions": decisions}


CALLS = {
    "withdraw": lambda t, **options: receipt(t.withdraw(**options)),
    "reinstate": lambda t, **options: receipt(t.reinstate(**options)[0]),
    "list": listing,
    **{method: visit(method) for method in ["start", "resume", "compacted", "announce"]},
    "scan": lambda t, text: {"copies": [{"id": copy.id, "line": copy.start.line} for copy in t.scan(text).copies]},
    **{method: noted(method) for method in ["note", "apply", "amend"]},
    "judge": judge,
    "report": lambda t: t.report(),
    "guard": guard,
    "vet": lambda t, text: {"problems": t.vet(text)},
}

for line in sys.stdin:
    request = json.loads(line)
    try:
        reply = CALLS[request["call"]](takeback.open(request["in"]), **request["with"])
    except takeback.TakebackError as error:
        reply = {"error": "invalid-input" if isinstance(error, ValueError) else "store-failed"}
        reply["problems"] = [error.problem]
    print(json.dumps(reply, default=lambda it: str(it) if isinstance(it, datetime) else asdict(it)), flush=True)
