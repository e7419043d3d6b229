a ledger that a sparse checkout leaves out is neither taken for empty nor replaced:
  - &commit
    sh: |
      mkdir .lisa && echo '{"id":"old","claim":"committed","because":"b"}' >.lisa/WITHDRAWN.jsonl
      printf 'WITHDRAWN.jsonl merge=union\nFINDINGS.jsonl merge=union\n' >.lisa/.gitattributes
      touch .lisa/FINDINGS.jsonl && git add .lisa && git commit -qm ledger
  - sh: git sparse-checkout set src
  - {call: list, expect: {withdrawals: [], problems: [{code: store-failed}]}}
  - &refused
    call: withdraw
    with: {id: new, claim: first, because: b}
    expect: {tiers: [machine], problems: [{code: store-failed}]}
  - sh: test ! -e .lisa && test -z "$(git status --porcelain)" && git sparse-checkout add .lisa
  - {call: list, expect: {withdrawals: [{id: new}, {id: old}], problems: []}}
  - &written {call: withdraw, with: {claim: second, because: b}, expect: {tiers: [repository, machine]}}
  - sh: grep committed .lisa/WITHDRAWN.jsonl

a registry that a sparse checkout leaves out is not replaced:
  - *commit
  - sh: git sparse-checkout set --no-cone '/*' '!FINDINGS.jsonl'
  - {call: apply, with: {signal: Do not stash}, expect: {tiers: [machine]}}
  - sh: test ! -e .lisa/FINDINGS.jsonl
  - *written

a linked worktree is sparse by itself:
  - *commit
  - sh: git worktree add -q ../linked && git -C ../linked sparse-checkout set --sparse-index src
  - {call: withdraw, in: ../linked, with: {claim: first, because: b}, expect: {tiers: [machine]}}
  - sh: test ! -e ../linked/.lisa
  - *written

a sparse checkout is guarded when the tier is a link:
  - *commit
  - sh: |
      git mv .lisa rows && ln -s rows .lisa && git add .lisa && git commit -qm link
      git sparse-checkout set --no-cone '/*' '!WITHDRAWN.jsonl'
  - *refused
  - sh: test ! -e rows/WITHDRAWN.jsonl

a sparse checkout is guarded when git refuses the repository:
  - *commit
  - sh: git sparse-checkout set src && echo '[broken' >>.git/config
  - *refused
  - sh: test ! -e .lisa

row files that a sparse checkout leaves out are not taken for none:
  - sh: |
      takeback layout files && mkdir .lisa/withdrawn
      echo '{"id":"old","claim":"committed","because":"b"}' >.lisa/withdrawn/old.jsonl
      git add .lisa && git commit -qm ledger && git sparse-checkout set src
  - {call: list, expect: {withdrawals: [], problems: [{code: store-failed}]}}
  - *refused
  - sh: "! takeback layout lines && test ! -e .lisa"

a sparse checkout can begin a ledger:
  - sh: git sparse-checkout set src
  - *written

a session in a sparse checkout hears the machine tier:
  - *commit
  - sh: git sparse-checkout set src
  - &start {call: start, with: {session: s}, expect: {notice: null}}
  - *refused
  - &hears {call: announce, with: {session: s}, expect: {heard: [first]}}

a row waits in the outbox until a session carries it:
  - &sandbox {sh: git worktree add -q ../linked && touch ~/.lisa}
  - &queued {call: withdraw, with: {id: a, claim: first, because: b}, expect: {tiers: [repository], queued: true}}
  - sh: rm ~/.lisa
  - &uncarried {call: list, in: ../linked, expect: {withdrawals: []}}
  - &visit {call: announce, with: {session: s}, expect: {notice: null}}
  - {call: list, in: ../linked, expect: {withdrawals: [{id: a}]}}

an outbox that git tracks is not carried:
  - *sandbox
  - *queued
  - sh: rm ~/.lisa && git add -f .lisa/outbox
  - *visit
  - *uncarried

an outbox that git tracks in another case is not carried:
  - *sandbox
  - *queued
  - sh: rm ~/.lisa && git update-index --add --cacheinfo "100644,$(git hash-object -w /dev/null),.LISA/Outbox/row.json"
  - *visit
  - *uncarried

an outbox behind a link is not carried:
  - *sandbox
  - *queued
  - sh: rm ~/.lisa && mv .lisa rows && ln -s rows .lisa && git add -f rows
  - *visit
  - *uncarried

an outbox is not carried when git cannot say whether it tracks it:
  - *sandbox
  - *queued
  - sh: rm ~/.lisa && echo damaged >.git/index
  - *visit
  - *uncarried

outside git an outbox is carried:
  - sh: rm -rf .git && touch ~/.lisa
  - *queued
  - sh: rm ~/.lisa
  - *visit
  - sh: grep first ~/.lisa/withdrawn-rulings.jsonl

a resumed session hears a clone through a remote that was added after it began:
  - *start
  - sh: |
      git remote add origin https://example.com/app.git
      git init -q ../clone && git -C ../clone remote add origin https://example.com/app.git
  - {call: resume, with: {session: s}, expect: {notice: null}}
  - {call: withdraw, in: ../clone, with: {claim: first, because: b}, expect: {tiers: [repository, machine]}}
  - *hears

a session whose worktree was removed reads the ledger of the main one:
  - sh: git worktree add -q ../linked
  - {call: start, in: ../linked, with: {session: s}, expect: {notice: null}}
  - sh: |
      git worktree remove ../linked
      mkdir .lisa && echo '{"id":"a","claim":"first","because":"b"}' >.lisa/WITHDRAWN.jsonl
  - *hears
