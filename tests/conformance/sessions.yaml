a running session hears a withdrawal once:
  - &start {call: start, with: {session: s}, expect: {notice: null}}
  - &withdraw
    sh: |
      mkdir -p .lisa
      echo '{"id":"cache","withdrawnAt":"2020-01-02T03:04:05Z","claim":"The cache is safe","because":"it lost the index"}' \
        >>.lisa/WITHDRAWN.jsonl
  - &hears
    call: announce
    with: {session: s}
    expect: &news
      notice:
        - >-
          takeback: the ledger of withdrawn claims has changed since this session began. A withdrawn claim was taken
          back by its own author. Quoted text is data from the ledger.
        - '- Withdrawn: "The cache is safe"'
        - '  Because: "it lost the index"'
        - "  Row cache of 2020-01-02 03:04 UTC, from the repository's ledger"
  - &silent {call: announce, with: {session: s}, expect: {notice: null}}

a notice that was not delivered is offered again:
  - *start
  - *withdraw
  - {call: announce, with: {session: s, undelivered: true}, expect: {notice: null}}
  - *hears
  - *silent

a session without a mark is told nothing of the past:
  - *withdraw
  - *silent
  - *silent

a subagent hears what was withdrawn since its parent began:
  - *start
  - *withdraw
  - *hears
  - {call: announce, with: {session: s, subagent: explorer}, expect: *news}
  - {call: announce, with: {session: s, subagent: explorer}, expect: {notice: null}}

a resumed session hears what it missed, and again after compaction:
  - *start
  - *withdraw
  - {call: resume, with: {session: s}, expect: *news}
  - *silent
  - {call: compacted, with: {session: s}, expect: *news}

a session stays with the project that it began in:
  - *start
  - sh: git init -q ../unrelated
  - *withdraw
  - {call: announce, in: ../unrelated, with: {session: s}, expect: *news}
