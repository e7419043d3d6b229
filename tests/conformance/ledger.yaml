a withdrawal is stored in both tiers with all of its fields:
  - call: withdraw
    with:
      claim: "Le cache est sûr 😀"
      because: "it lost\nthe \"index\""
      instead: rebuild it
      superseded_by: ruling-7
      derived: [the cleanup job]
      reached: ["#12", the wiki]
      phrasings: [the cache is safe]
    expect: {tiers: [repository, machine], problems: []}
    name: $first
  - call: list
    expect:
      withdrawals:
        - id: $first
          claim: "Le cache est sûr 😀"
          because: "it lost\nthe \"index\""
          instead: rebuild it
          supersededBy: ruling-7
          derived: [the cleanup job]
          reached: ["#12", the wiki]
          commit: $HEAD
      problems: []
  - sh: |
      grep $first .lisa/WITHDRAWN.jsonl
      grep $first ~/.lisa/withdrawn-rulings.jsonl
      git check-attr merge .lisa/WITHDRAWN.jsonl | grep union
      ls -ld ~/.lisa | grep '^drwx------'

reading creates nothing:
  - {call: list, expect: {withdrawals: [], problems: []}}
  - {call: scan, with: {text: Anything at all.}, expect: {copies: []}}
  - sh: test ! -e .lisa && test ! -e ~/.lisa

bad input is refused and writes nothing:
  - {call: withdraw, with: {claim: " ", because: a test}, expect: {error: invalid-input}}
  - {call: reinstate, with: {id: w-missing, because: a test}, expect: {error: invalid-input}}
  - sh: test ! -e .lisa/WITHDRAWN.jsonl

a reinstated claim stands until it is withdrawn again:
  - {call: withdraw, with: {id: cache, claim: The cache is safe, because: a test}, expect: {id: cache}}
  - {call: withdraw, with: {id: cache, claim: Another claim, because: a test}, expect: {error: invalid-input}}
  - {call: reinstate, with: {id: cac, because: the test was wrong}, expect: {tiers: [repository, machine]}}
  - {call: list, expect: {withdrawals: []}}
  - {call: withdraw, with: {claim: The cache is safe, because: a better test}, expect: {problems: []}}
  - {call: list, expect: {withdrawals: [{because: a better test}]}}

damage costs only its own line:
  - sh: |
      mkdir .lisa
      printf '\357\273\277{"id":"a","claim":"first","because":"b","extra":1}\r\n\377\375\n{"id":"torn' >.lisa/WITHDRAWN.jsonl
  - {call: list, expect: {withdrawals: [{id: a, extra: 1}], problems: [{line: 2}, {line: 3}]}}
  - {call: withdraw, with: {id: b, claim: second, because: b}, expect: {tiers: [repository, machine]}}
  - sh: rm -r ~/.lisa
  - {call: list, expect: {withdrawals: [{id: b}, {id: a}], problems: [{line: 2}, {line: 3}]}}

scan finds a claim however it is wrapped:
  - call: withdraw
    with: {id: cache, claim: The build cache is safe to delete, because: a test, phrasings: [wiping the cache is harmless]}
    expect: {id: cache}
  - call: scan
    with:
      text: "# Notes\n\n😀 The **build cache** is\nsafe to delete.\n\nKeep functions small.\n\nWiping the cache is harmless.\n"
    expect: {copies: [{id: cache, line: 3}, {id: cache, line: 8}]}

match is another name for phrasings:
  - call: withdraw
    with: {id: cache, claim: The build cache is safe to delete, because: a test, match: wiping the cache is harmless}
    expect: {id: cache}
  - {call: scan, with: {text: Wiping the cache is harmless.}, expect: {copies: [{id: cache}]}}

rows in files of their own are read with the lines, written and folded back:
  - {call: withdraw, with: {id: line, claim: first, because: b}, expect: {tiers: [repository, machine]}}
  - sh: takeback layout files
  - {call: withdraw, with: {id: file, claim: The cache is safe, because: b}, expect: {tiers: [repository, machine]}}
  - {call: apply, with: {signal: Do not stash}, expect: {tiers: [repository, machine]}}
  - sh: |
      test "$(cat .lisa/WITHDRAWN.jsonl | wc -l)" -eq 1 && test ! -e .lisa/FINDINGS.jsonl
      grep 'is safe' .lisa/withdrawn/*.jsonl && grep stash .lisa/findings/*.jsonl && rm -r ~/.lisa
  - &both {call: list, expect: {withdrawals: [{id: file}, {id: line}], problems: []}}
  - {call: scan, with: {text: The cache is safe.}, expect: {copies: [{id: file}]}}
  - &rule {call: report, expect: {changes: [{}]}}
  - {call: start, with: {session: s}, expect: {heard: [The cache is safe, first]}}
  - sh: takeback layout lines && test -z "$(find .lisa/withdrawn .lisa/findings -type f)"
  - *both
  - *rule
  - {call: announce, with: {session: s}, expect: {notice: null}}
  - sh: echo '{"id":"merged","claim":"from an older branch","because":"b"}' >.lisa/withdrawn/merged.jsonl
  - {call: announce, with: {session: s}, expect: {heard: [from an older branch]}}

a row names its author when git knows one:
  - {call: withdraw, with: {id: a, claim: first, because: b}, expect: {id: a}}
  - sh: git config user.name Zoë
  - {call: withdraw, with: {id: b, claim: second, because: b}, expect: {id: b}}
  - {call: list, expect: {withdrawals: [{id: b, author: Zoë}, {id: a, author: null}]}}
  - {call: reinstate, with: {id: a, because: b}, expect: {tiers: [repository, machine]}}
  - sh: grep reinstates .lisa/WITHDRAWN.jsonl | grep Zoë
