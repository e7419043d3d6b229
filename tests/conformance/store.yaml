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

an absolute link is refused, even one that stays in the project:
  - sh: mkdir config && ln -s "$PWD/config" .lisa
  - *refused
  - *unread
  - sh: test -z "$(ls -A config)"

a link that leaves the project and comes back is refused:
  - sh: mkdir config && ln -s ../app/config .lisa
  - *refused
  - *unread

a loop of links is refused:
  - sh: mkdir .lisa && ln -s WITHDRAWN.jsonl .lisa/WITHDRAWN.jsonl
  - *refused
  - *unread

a tier that is a link to a missing folder is not created:
  - sh: ln -s config/lisa .lisa
  - *refused
  - sh: test ! -e config

a ledger that is a link to a missing file of its tier is created:
  - sh: mkdir .lisa && ln -s rows.jsonl .lisa/WITHDRAWN.jsonl
  - {call: withdraw, with: {claim: first, because: b}, expect: {tiers: [repository, machine]}}
  - sh: test -s .lisa/rows.jsonl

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
