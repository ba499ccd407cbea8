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

-- name: AddMember
INSERT INTO members (key, name, role, last_seen) VALUES (?1, ?2, ?3, unixepoch())

-- name: MemberByKey
SELECT name, role, revoked_at IS NOT NULL FROM members WHERE key = ?1

-- name: NameIsTaken
SELECT EXISTS (SELECT 1 FROM members WHERE name = ?1 COLLATE NOCASE AND revoked_at IS NULL)

-- name: Members
SELECT name, role, last_seen, version FROM members WHERE revoked_at IS NULL ORDER BY name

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
INSERT INTO invitations (secret, name, role, uses, expires_at) VALUES (?1, ?2, ?3, ?4, ?5)

-- name: Invitation
SELECT name, role, uses, used, expires_at FROM invitations WHERE secret = ?1

-- name: UseInvitation
UPDATE invitations SET used = used + 1 WHERE secret = ?1

-- name: AddJob
INSERT INTO jobs (at, analyst) VALUES (unixepoch(), ?1) RETURNING id

-- name: FailJob
UPDATE jobs SET error = ?2 WHERE id = ?1

-- name: SaveFit
UPDATE jobs SET fit = ?2, totals = ?3 WHERE id = ?1

-- name: Fit
-- An analyst sees their own fits, and the admin (?3) all.
SELECT fit, iif(?4, totals, x'') FROM jobs WHERE id = ?1 AND fit IS NOT NULL AND (analyst = ?2 OR ?3)
