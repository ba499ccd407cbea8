-- The coordinator's state.db. Times are Unix seconds. It holds totals over owners, and never one owner's sums.

-- name: Version1
CREATE TABLE members (
  key        BLOB PRIMARY KEY,  -- A hash of the public key.
  name       TEXT NOT NULL,
  role       TEXT NOT NULL,     -- 'owner', 'analyst', 'application' or 'admin'.
  last_seen  INTEGER NOT NULL,
  version    TEXT NOT NULL DEFAULT '',
  catalog    BLOB NOT NULL DEFAULT x'',  -- An owner's last covey.v1.Catalog.
  revoked_at INTEGER
);
CREATE UNIQUE INDEX member_names ON members (name COLLATE NOCASE) WHERE revoked_at IS NULL;

CREATE TABLE invitations (
  secret     BLOB PRIMARY KEY,  -- Its hash.
  name       TEXT NOT NULL,
  role       TEXT NOT NULL,
  uses       INTEGER NOT NULL,
  used       INTEGER NOT NULL DEFAULT 0,
  expires_at REAL NOT NULL
);

CREATE TABLE jobs (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  at      INTEGER NOT NULL,
  analyst BLOB NOT NULL REFERENCES members,
  error   TEXT,
  fit     BLOB,  -- covey.v1.Fit
  totals  BLOB   -- covey.v1.Totals
);

-- name: Version2
ALTER TABLE members ADD COLUMN ticket INTEGER NOT NULL DEFAULT 0;  -- See covey.v1.Reply.Hello.
ALTER TABLE members ADD COLUMN warning TEXT NOT NULL DEFAULT '';
ALTER TABLE invitations ADD COLUMN replaces BLOB;  -- The key of the member that gives way.

-- A job is open until it has an end, and then has a fit, another result or an error. This is apart from `jobs`, whose
-- rows are large.
CREATE TABLE runs (
  job      INTEGER PRIMARY KEY REFERENCES jobs,
  what     TEXT NOT NULL,
  state    TEXT NOT NULL,  -- 'open', 'done', 'failed' or 'cancelled'.
  began    REAL NOT NULL,
  ended    REAL,
  starts   INTEGER NOT NULL DEFAULT 1,  -- Of the coordinator, while it was open.
  task     BLOB,                        -- covey.v1.Task, while it is open.
  result   BLOB                         -- covey.v1.Event, unless that is a fit.
);
CREATE INDEX open_runs ON runs (job) WHERE state = 'open';
INSERT INTO runs (job, what, state, began, ended)
SELECT id, iif(fit IS NULL, 'job', 'fit'), iif(error IS NULL, 'done', 'failed'), at, at FROM jobs;

-- Has a row only in a backup that has not yet been started.
CREATE TABLE backups (at INTEGER NOT NULL);

-- name: AddMember
-- One that replaces ?4 is taken to share what that did, so that no fit leaves it out before it has been online.
INSERT INTO members (key, name, role, last_seen, catalog)
VALUES (?1, ?2, ?3, unixepoch(), coalesce((SELECT catalog FROM members WHERE key = ?4), x''))

-- name: MemberByKey
SELECT name, role, revoked_at IS NOT NULL FROM members WHERE key = ?1

-- name: NameIsTaken
SELECT EXISTS (SELECT 1 FROM members WHERE name = ?1 COLLATE NOCASE AND revoked_at IS NULL)

-- name: NameWasUsed
SELECT EXISTS (SELECT 1 FROM members WHERE name = ?1 COLLATE NOCASE)

-- name: Members
SELECT name, role, last_seen, version, warning, catalog FROM members WHERE revoked_at IS NULL ORDER BY name

-- name: MemberByName
SELECT key, role, ticket FROM members WHERE name = ?1 AND revoked_at IS NULL

-- name: Owners
SELECT name FROM members WHERE role = 'owner' AND revoked_at IS NULL ORDER BY name

-- name: Retire
UPDATE members SET revoked_at = unixepoch() WHERE key = ?1 AND revoked_at IS NULL

-- name: PassOnJobs
UPDATE jobs SET analyst = ?2 WHERE analyst = ?1

-- name: SetTicket
UPDATE members SET ticket = ?2 WHERE name = ?1 AND revoked_at IS NULL

-- name: Warn
UPDATE members SET warning = ?2 WHERE name = ?1 AND revoked_at IS NULL

-- name: Revoke
UPDATE members SET revoked_at = unixepoch() WHERE name = ?1 AND revoked_at IS NULL AND role != 'admin'

-- name: WithdrawInvitations
DELETE FROM invitations WHERE name = ?1 AND used < uses

-- name: Seen
UPDATE members SET last_seen = unixepoch(), version = ?2 WHERE name = ?1 AND revoked_at IS NULL

-- name: SetCatalog
UPDATE members SET catalog = ?2 WHERE name = ?1 AND revoked_at IS NULL AND catalog != ?2

-- name: Catalogs
SELECT name, catalog FROM members WHERE role = 'owner' AND revoked_at IS NULL

-- name: AddInvitation
INSERT INTO invitations (secret, name, role, uses, expires_at, replaces) VALUES (?1, ?2, ?3, ?4, ?5, ?6)

-- name: Invitation
SELECT name, role, uses, used, expires_at, replaces FROM invitations WHERE secret = ?1

-- name: NameIsPromised
SELECT EXISTS (
  SELECT 1 FROM invitations WHERE name = ?1 COLLATE NOCASE AND uses = 1 AND used = 0 AND expires_at > unixepoch()
)

-- name: UseInvitation
UPDATE invitations SET used = used + 1 WHERE secret = ?1

-- name: AddJob
INSERT INTO jobs (at, analyst) VALUES (unixepoch(), ?1) RETURNING id

-- name: AddRun
INSERT INTO runs (job, what, state, began, task) VALUES (?1, ?2, 'open', ?3, ?4)

-- name: EndRun
UPDATE runs SET state = ?2, ended = ?3, result = ?4, task = NULL WHERE job = ?1 AND state = 'open'

-- name: CountStart
UPDATE runs SET starts = starts + 1 WHERE state = 'open'

-- name: OpenRuns
SELECT id, key, name, role, task, began, starts
FROM runs JOIN jobs ON id = job JOIN members ON key = analyst WHERE state = 'open' ORDER BY job

-- name: Jobs
-- The last ?3 jobs that the analyst ?1 may see, and all such that are open.
WITH visible AS NOT MATERIALIZED (
  SELECT job, name, what, state, error, began, ended, fit IS NOT NULL
  FROM runs JOIN jobs ON id = job JOIN members ON key = analyst WHERE analyst = ?1 OR ?2
)
SELECT * FROM (SELECT * FROM visible ORDER BY job DESC LIMIT ?3)
UNION SELECT * FROM visible WHERE state = 'open'
ORDER BY job DESC

-- name: Outcome
SELECT state, error, fit, result FROM runs JOIN jobs ON id = job WHERE job = ?1 AND (analyst = ?2 OR ?3)

-- name: JobTotals
SELECT state, count(*), total(ended - began) FROM runs GROUP BY state

-- name: MarkBackup
INSERT INTO backups VALUES (unixepoch())

-- name: BackupTime
SELECT min(at) FROM backups

-- name: ClearBackup
DELETE FROM backups

-- name: FailJob
UPDATE jobs SET error = ?2 WHERE id = ?1

-- name: SaveFit
UPDATE jobs SET fit = ?2, totals = ?3 WHERE id = ?1

-- name: Fit
-- An analyst sees their own fits, and the admin (?3) all.
SELECT fit, iif(?4, totals, x'') FROM jobs WHERE id = ?1 AND fit IS NOT NULL AND (analyst = ?2 OR ?3)
