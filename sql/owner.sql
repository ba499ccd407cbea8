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
  waiting INTEGER NOT NULL DEFAULT 0  -- For the owner's approval.
);
CREATE TABLE events (
  job   INTEGER NOT NULL REFERENCES jobs,
  at    INTEGER NOT NULL,
  what  TEXT NOT NULL,
  bytes INTEGER NOT NULL
);
CREATE INDEX events_of_job ON events (job);
CREATE INDEX waiting_jobs ON jobs (number) WHERE waiting;

-- The masked sums that this owner has taken part in, so that none is replayed.
CREATE TABLE rounds (round BLOB PRIMARY KEY) WITHOUT ROWID;

-- name: AddJob
INSERT INTO jobs (id, at, analyst, request, reads) VALUES (?1, unixepoch(), ?2, ?3, ?4) RETURNING number

-- name: AddEvent
INSERT INTO events VALUES (?1, unixepoch(), ?2, ?3)

-- name: AddRound
INSERT OR IGNORE INTO rounds VALUES (?1)

-- name: SetWaiting
UPDATE jobs SET waiting = ?2 WHERE number = ?1

-- name: ClearWaiting
UPDATE jobs SET waiting = 0 WHERE waiting

-- name: Jobs
-- The last ?2 jobs, or with ?1 those that wait.
SELECT * FROM (
  SELECT number, id, at, analyst, request, reads FROM jobs WHERE waiting OR NOT ?1 ORDER BY number DESC LIMIT ?2
) ORDER BY number

-- name: Events
SELECT what, bytes FROM events WHERE job = ?1 ORDER BY rowid
