a tier that is a link out of the project is refused:
  - sh: |
      mkdir ../outside && ln -s ../outside .lisa
      echo '{"id":"secret","claim":"c","because":"b"}' >../outside/WITHDRAWN.jsonl
  - &refused
    call: withdraw
    with: {id: a, claim: first, because: b}
    expect: {tiers: [machine], problems: [{code: store-failed}]}
  - &unread {call: list, expect: {withdrawals: [{id: a}], problems: [{code: store-failed}]}}
  - sh: test "$(cat ../outside/* | wc -l) $(ls -A ../outside)" = "1 WITHDRAWN.jsonl"

a ledger that is a link out of its tier is refused:
  - sh: mkdir .lisa && echo kept >README && ln -s ../README .lisa/WITHDRAWN.jsonl
  - *refused
  - *unread
  - sh: test "$(cat README)" = kept

a link to nothing creates nothing:
  - sh: mkdir .lisa && ln -s ../../planted .lisa/WITHDRAWN.jsonl
  - *refused
  - *unread
  - sh: test ! -e ../planted

a named pipe blocks nobody:
  - sh: mkdir .lisa && mkfifo .lisa/WITHDRAWN.jsonl
  - *refused
  - *unread

a link inside the project is followed, and so is a linked machine tier:
  - sh: mkdir -p config/lisa ../dotfiles && ln -s config/lisa .lisa && ln -s ../dotfiles ~/.lisa
  - {call: withdraw, with: {claim: first, because: b}, expect: {tiers: [repository, machine]}}
  - sh: test -s config/lisa/WITHDRAWN.jsonl && test -s ../dotfiles/withdrawn-rulings.jsonl

with no tier to write to a withdrawal fails:
  - sh: touch .lisa ~/.lisa
  - {call: withdraw, with: {claim: first, because: b}, expect: {error: store-failed}}

a row waits in the outbox until a session carries it:
  - sh: git worktree add -q ../linked && touch ~/.lisa
  - &queued {call: withdraw, with: {id: a, claim: first, because: b}, expect: {tiers: [repository], queued: true}}
  - sh: rm ~/.lisa
  - {call: list, in: ../linked, expect: {withdrawals: []}}
  - {call: announce, with: {session: s}, expect: {notice: null}}
  - {call: list, in: ../linked, expect: {withdrawals: [{id: a}]}}

an outbox that git tracks is not carried:
  - sh: git worktree add -q ../linked && touch ~/.lisa
  - *queued
  - sh: rm ~/.lisa && git add -f .lisa/outbox
  - {call: announce, with: {session: s}, expect: {notice: null}}
  - {call: list, in: ../linked, expect: {withdrawals: []}}
