a rule has conditions, and is counted by occasion:
  - &tools
    # `sh session.sh ID COMMAND...` writes a transcript. A hook denies the command `ship --now`.
    sh: |
      cat >session.sh <<'END'
      id=$1 && shift
      row() { echo "{\"type\":\"$1\",\"sessionId\":\"$id\",\"timestamp\":\"2021-01-01T00:00:00Z\",\"message\":{\"content\":$2}}"; }
      {
        row user '"Ship it"'
        for command; do
          number=$((number + 1)) result='"content":""'
          [ "$command" = 'ship --now' ] && result='"content":"PreToolUse:Bash hook error: no","is_error":true'
          row assistant "[{\"type\":\"tool_use\",\"id\":\"$id$number\",\"name\":\"Bash\",\"input\":{\"command\":\"$command\"}}]"
          row user "[{\"type\":\"tool_result\",\"tool_use_id\":\"$id$number\",$result}]"
        done
      } >"$id.jsonl"
      END
  - call: apply
    with:
      signal: Lint what you built
      at: "2020-01-01T00:00:00Z"
      patterns: {if: ["run:build"], when: ["run:ship"], require: ["ok:lint"], unless: ["run:revert"]}
    expect: {tiers: [repository, machine]}
    name: $rule
  - sh: |
      sh session.sh unbuilt ship
      sh session.sh reverted build ship revert
      sh session.sh broken build ship lint ship
      sh session.sh masked build 'lint | tail' ship
  - {call: judge, with: {transcript: unbuilt.jsonl}, expect: {judgments: [{verdict: not-encountered}]}}
  - {call: judge, with: {transcript: reverted.jsonl}, expect: {judgments: [{verdict: effective}]}}
  - call: judge
    with: {transcript: broken.jsonl}
    expect: {judgments: [{change: $rule, verdict: recurring, occasions: {met: 2, recurred: 1}, blocked: 0}]}
  - {call: judge, with: {transcript: masked.jsonl}, expect: {judgments: [{verdict: unknown}]}}
  - call: report
    expect:
      changes:
        - standing: not-enough-data
          after: {met: 2, recurred: 1}
          occasions: {before: {met: 0, recurred: 0}, after: {met: 3, recurred: 1}}
          unknown: 1
          unknown_reasons: [{period: after, sessions: 1}]
  - {call: amend, with: {id: $rule, patterns: {unless: [none]}}, expect: {id: $rule}}
  - {call: judge, with: {transcript: reverted.jsonl}, expect: {judgments: [{verdict: recurring}]}}

rules are ranked, and a denied call is counted as blocked:
  - *tools
  - call: apply
    with: {signal: Do not hurry, at: "2020-01-01T00:00:00Z", patterns: {when: ["run:ship"], prevent: ["run:ship --now"]}}
    expect: {tiers: [repository, machine]}
  - call: apply
    with: {signal: Lint first, at: "2020-01-02T00:00:00Z", patterns: {when: ["run:ship"], require: ["run:lint"]}}
    expect: {tiers: [repository, machine]}
  - sh: sh session.sh a ship && sh session.sh b ship && sh session.sh c lint 'ship --now' ship && sh session.sh d ship
  - {call: judge, with: {transcript: a.jsonl}, expect: {problems: []}}
  - {call: judge, with: {transcript: b.jsonl}, expect: {problems: []}}
  - call: judge
    with: {transcript: c.jsonl}
    expect: {judgments: [{verdict: effective, blocked: 1}, {verdict: effective, blocked: 0}]}
  - {call: judge, with: {transcript: d.jsonl}, expect: {problems: []}}
  - call: report
    expect: {changes: [{rank: 2, standing: not-enough-data, blocked: 1}, {rank: 1, standing: often-broken, blocked: 0}]}

a duty is met through a task of the project:
  - *tools
  - sh: |
      echo '{"scripts": {"check": "lint && tsc"}}' >package.json
      git add package.json && GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -qm tasks --date 2020-01-01T00:00:00Z
      sh session.sh s 'npm run check' ship
  - call: apply
    with: {signal: Lint first, at: "2020-01-02T00:00:00Z", patterns: {when: ["run:ship"], require: ["run:lint"]}}
    expect: {tiers: [repository, machine]}
  - {call: judge, with: {transcript: s.jsonl}, expect: {judgments: [{verdict: effective}]}}
