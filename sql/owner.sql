-- An owner's state.db. Times are Unix seconds.

-- name: Version1
-- The audit: each job that reached this owner, and each thing that then left or was refused.
CREATE TABLE jobs (
  number  INTEGER PRIMARY KEY AUTOINCREMENT,
  id      TEXT NOT NULL,  -- The coordinator's name for it.
  at      INTEGER NOT NULL,
  analyst TEXT NOT NULL,
  request TEXT NOT NULL,
  reads   TEXT NOT NULL,
  approval INTEGER NOT NULL DEFAULT 0  -- 0: not asked for; 1: waiting; 2: given; 3: denied.
);
CREATE TABLE events (
  job   INTEGER NOT NULL REFERENCES jobs,
  at    INTEGER NOT NULL,
  what  TEXT NOT NULL,
  bytes INTEGER NOT NULL,
  times INTEGER NOT NULL DEFAULT 1  -- A bandit is one job, whose events of one kind are added up.
);
CREATE INDEX events_of_job ON events (job);
CREATE INDEX waiting_jobs ON jobs (number) WHERE approval = 1;
CREATE INDEX jobs_by_id ON jobs (id);

-- The masked sums that this owner has taken part in, so that none is replayed.
CREATE TABLE rounds (round BLOB PRIMARY KEY) WITHOUT ROWID;

-- name: Version2
-- The link to the coordinator. covey.v1.Reply.Hello explains the tickets.
CREATE TABLE link (
  ticket      INTEGER NOT NULL,
  next_ticket INTEGER NOT NULL,  -- 0 once the coordinator has taken it.
  trouble     TEXT NOT NULL,     -- Empty while the link is up.
  since       INTEGER NOT NULL
);
INSERT INTO link VALUES (0, 0, 'it has not dialled yet', unixepoch());

-- name: Tickets
UPDATE link SET next_ticket = iif(next_ticket, next_ticket, ((ticket >> 32) + 1) << 32 | (random() & 0xFFFFFFFF))
RETURNING ticket, next_ticket

-- name: LinkIsUp
UPDATE link SET ticket = next_ticket, next_ticket = 0, trouble = '', since = unixepoch()

-- name: LinkIsDown
UPDATE link SET trouble = ?1, since = iif(trouble = '', unixepoch(), since)

-- name: Link
SELECT trouble, since FROM link

-- name: AddJob
INSERT INTO jobs (id, at, analyst, request, reads) VALUES (?1, unixepoch(), ?2, ?3, ?4) RETURNING number

-- name: SameJob
SELECT number FROM jobs WHERE id = ?1 AND analyst = ?2 AND request = ?3 AND reads = ?4

-- name: AddEvent
INSERT INTO events (job, at, what, bytes) VALUES (?1, unixepoch(), ?2, ?3)

-- name: RepeatEvent
UPDATE events SET at = unixepoch(), bytes = bytes + ?3, times = times + 1 WHERE job = ?1 AND what = ?2

-- name: AddRound
INSERT OR IGNORE INTO rounds VALUES (?1)

-- name: Approval
SELECT approval FROM jobs WHERE number = ?1

-- name: SetApproval
UPDATE jobs SET approval = ?2 WHERE number = ?1

-- name: ClearWaiting
UPDATE jobs SET approval = 0 WHERE approval = 1

-- name: Jobs
-- The last ?2 jobs, or with ?1 those that wait.
SELECT * FROM (
  SELECT number, id, at, analyst, request, reads, approval FROM jobs WHERE approval = 1 OR NOT ?1
  ORDER BY number DESC LIMIT ?2
) ORDER BY number

-- name: Events
SELECT what, bytes, times FROM events WHERE job = ?1 ORDER BY rowid
