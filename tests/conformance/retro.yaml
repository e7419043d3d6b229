a plain note stays on the machine:
  - {call: note, with: {signal: pytest was called directly, source_id: "#12"}, expect: {tiers: [machine]}}
  - sh: test ! -e .lisa && grep '"source_id":"#12"' ~/.lisa/takeback/findings.jsonl

a pattern that cannot be read is refused:
  - {call: apply, with: {signal: Do not call pytest, patterns: {prevent: ["walk:pytest"]}}, expect: {error: invalid-input}}

recorded transcripts are judged and counted:
  - &apply
    call: apply
    with:
      signal: When running tests, do not call pytest directly
      text: Run the tests with `bin/test`, not pytest.
      at: "2020-01-01T00:00:00Z"
      patterns: {when: ["run:bin/test"], prevent: ["run:pytest"], consult: ["run:bin/test"]}
    expect: {tiers: [repository, machine]}
    name: $change
  - &recurring
    call: judge
    with: {transcript: $RECORDINGS/claude-code/recurring.jsonl}
    expect: {judgments: [{change: $change, verdict: recurring, loaded: "yes", period: after}], problems: []}
  - *recurring
  - call: judge
    with: {transcript: $RECORDINGS/codex/effective.jsonl}
    expect: {judgments: [{verdict: effective, loaded: "yes", consulted: "yes"}], problems: []}
  - call: judge
    with: {transcript: $RECORDINGS/opencode/not-encountered.json}
    expect: {judgments: [{verdict: not-encountered, evidence: []}], problems: []}
  - {call: report, expect: {changes: [{before: {met: 0, recurred: 0}, after: {met: 2, recurred: 1}}]}}
  - {call: amend, with: {id: $change, ended: true}, expect: {id: $change}}
  - {call: judge, with: {transcript: $RECORDINGS/claude-code/recurring.jsonl}, expect: {judgments: []}}

a file that is no transcript is a problem:
  - *apply
  - sh: echo 'Dear diary' >notes.txt
  - call: judge
    with: {transcript: notes.txt}
    expect: {judgments: [], problems: [{code: unknown-format, file: notes.txt}]}

a harness's own events are judged as their transcript is:
  - *apply
  - sh: |
      cat >s.jsonl <<'END'
      {"type":"user","sessionId":"s","timestamp":"2021-01-01T00:00:00Z","message":{"role":"user","content":"Run the tests"}}
      {"type":"assistant","sessionId":"s","timestamp":"2021-01-01T00:00:01Z","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"uv run pytest -q"}}]}}
      {"type":"user","sessionId":"s","timestamp":"2021-01-01T00:00:02Z","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"1 passed"}]}}
      END
  - call: judge
    with:
      transcript: s.jsonl
      log:
        session: s
        entries:
          - {kind: user, text: Run the tests, time: "2021-01-01T00:00:00Z"}
          - {kind: run, text: uv run pytest -q, time: "2021-01-01T00:00:01Z", outcome: ok, output: 1 passed}
    expect:
      judgments:
        - session: s
          verdict: recurring
          loaded: unknown
          period: after
          evidence: [{file: s.jsonl, line: 1, text: Run the tests}, {file: s.jsonl, line: 2, text: uv run pytest -q}]

vet passes a durable fact and not a fact about one session:
  - {call: vet, with: {text: "Run the tests with `bin/test`, not pytest."}, expect: {problems: []}}
  - {call: vet, with: {text: In this session the deploy failed twice.}, expect: {problems: [{code: session-only, line: 1}]}}
