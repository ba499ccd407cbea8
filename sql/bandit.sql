-- bandits.db, at a daemon and at the coordinator. common/bandit/algebra.h gives the formats of the blobs, and
-- common/bandit/functions.h the functions that work on them.

-- name: Version1
CREATE TABLE bandits (
  number INTEGER PRIMARY KEY,
  name   TEXT NOT NULL UNIQUE,
  spec   BLOB NOT NULL  -- covey.v1.BanditSpec
);
-- Apart from the spec, which is larger and seldom changes.
CREATE TABLE states (
  bandit INTEGER PRIMARY KEY REFERENCES bandits ON DELETE CASCADE,
  state  BLOB NOT NULL  -- covey.v1.BanditState
);

-- A and b, which are the truth. The learner '' has every pull; with a θ for each arm, so has each arm of its own.
CREATE TABLE sums (
  bandit  INTEGER NOT NULL,
  share   INTEGER NOT NULL,  -- 0: all that is known here. In local mode also 1: not yet sent; 2: frozen for a sync.
  learner TEXT NOT NULL,
  sums    BLOB NOT NULL,
  PRIMARY KEY (bandit, share, learner)
);
-- A⁻¹ and θ, which follow from them.
CREATE TABLE posteriors (
  bandit    INTEGER NOT NULL,
  learner   TEXT NOT NULL,
  posterior BLOB NOT NULL,
  PRIMARY KEY (bandit, learner)
);
-- Arms' own posteriors that have been updated since they were last solved afresh.
CREATE TABLE drifting (
  bandit  INTEGER NOT NULL,
  learner TEXT NOT NULL,
  PRIMARY KEY (bandit, learner)
) WITHOUT ROWID;

CREATE TABLE decisions (
  bandit     INTEGER NOT NULL REFERENCES bandits ON DELETE CASCADE,
  number     INTEGER NOT NULL,
  token      TEXT NOT NULL,  -- Random, so that an id cannot be guessed, or come again after a restore.
  expires_at REAL NOT NULL,
  epoch      INTEGER NOT NULL,
  pull       BLOB NOT NULL,  -- covey.v1.Pull; emptied by the reward.
  reward     REAL,
  PRIMARY KEY (bandit, number)
) WITHOUT ROWID;

CREATE TABLE days (
  bandit INTEGER NOT NULL REFERENCES bandits ON DELETE CASCADE,
  day    INTEGER NOT NULL,
  pulls  REAL NOT NULL,
  reward REAL NOT NULL,
  PRIMARY KEY (bandit, day)
) WITHOUT ROWID;

-- At the coordinator: each device's last batch that is in the sums, and the bandits that devices are to forget.
CREATE TABLE batches (
  bandit INTEGER NOT NULL REFERENCES bandits ON DELETE CASCADE,
  device TEXT NOT NULL,
  batch  INTEGER NOT NULL,
  PRIMARY KEY (bandit, device)
) WITHOUT ROWID;
CREATE TABLE removed (id TEXT PRIMARY KEY) WITHOUT ROWID;

-- name: Version2
ALTER TABLE batches ADD COLUMN stamp INTEGER NOT NULL DEFAULT 0;  -- See covey.v1.BanditState.

-- At the coordinator: the totals after each sync, or after some of the updates in global mode.
CREATE TABLE marks (
  bandit  INTEGER NOT NULL REFERENCES bandits ON DELETE CASCADE,
  number  INTEGER NOT NULL,
  at      INTEGER NOT NULL,
  pulls   REAL NOT NULL,
  reward  REAL NOT NULL,
  devices INTEGER NOT NULL,
  PRIMARY KEY (bandit, number)
) WITHOUT ROWID;

-- name: Score
-- The mean and the width of each of some arms.
SELECT covey_score(posterior, ?2, ?3, ?4) FROM posteriors WHERE bandit = ?1 AND learner = ''

-- name: ScoreSample
-- The same, for a θ drawn with the seed ?5 and the noise ?6.
SELECT covey_score(covey_sample(posterior, ?5, ?6), ?2, ?3, ?4) FROM posteriors WHERE bandit = ?1 AND learner = ''

-- name: ShermanMorrison
UPDATE posteriors SET posterior = covey_learn(posterior, ?3, ?4, ?5, ?6) WHERE bandit = ?1 AND learner = ?2

-- name: AddPull
UPDATE sums SET sums = covey_add(sums, ?3, ?4, ?5, ?6) WHERE bandit = ?1 AND learner = ?2 AND share = ?7

-- name: Solve
INSERT INTO posteriors
SELECT bandit, learner, covey_solve(sums, ?2, ?3) FROM sums
WHERE bandit = ?1 AND share = 0 AND learner IN (SELECT '' UNION ALL SELECT learner FROM drifting WHERE bandit = ?1)
ON CONFLICT DO UPDATE SET posterior = excluded.posterior

-- name: StartLearner
INSERT OR IGNORE INTO posteriors VALUES (?1, ?2, covey_solve(?3, ?4, ?5))

-- name: MarkDrifting
INSERT OR IGNORE INTO drifting VALUES (?1, ?2)

-- name: MarkAllDrifting
INSERT OR IGNORE INTO drifting SELECT bandit, learner FROM sums WHERE bandit = ?1 AND share = 0

-- name: ClearDrifting
DELETE FROM drifting WHERE bandit = ?1

-- name: Posterior
SELECT posterior FROM posteriors WHERE bandit = ?1 AND learner = ?2

-- name: Sums
SELECT sums FROM sums WHERE bandit = ?1 AND share = ?2 AND learner = ''

-- name: AllSums
SELECT learner, sums FROM sums WHERE bandit = ?1 AND share = 0

-- name: PutSums
INSERT OR REPLACE INTO sums VALUES (?1, ?2, ?3, ?4)

-- name: ScaleSums
-- Also pads them to ?3 features.
UPDATE sums SET sums = covey_scale(sums, ?2, ?3) WHERE bandit = ?1

-- name: ClearSums
DELETE FROM sums WHERE bandit = ?1 AND (share = 0 OR ?2)

-- name: ClearPosteriors
DELETE FROM posteriors WHERE bandit = ?1

-- name: Names
SELECT name FROM bandits ORDER BY name

-- name: Load
SELECT number, spec, state FROM bandits JOIN states ON bandit = number WHERE name = ?1

-- name: AddBandit
INSERT INTO bandits (name, spec) VALUES (?1, ?2) RETURNING number

-- name: SaveSpec
UPDATE bandits SET spec = ?2 WHERE number = ?1

-- name: SaveState
INSERT INTO states VALUES (?1, ?2) ON CONFLICT DO UPDATE SET state = excluded.state

-- name: RemoveBandit
DELETE FROM bandits WHERE number = ?1

-- name: AddRemoved
INSERT OR IGNORE INTO removed VALUES (?1)

-- name: Removed
SELECT id FROM removed

-- name: AddDecision
INSERT INTO decisions VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULL)

-- name: Decision
SELECT token, expires_at, epoch, pull, reward FROM decisions WHERE bandit = ?1 AND number = ?2

-- name: CloseDecision
UPDATE decisions SET reward = ?3, pull = x'' WHERE bandit = ?1 AND number = ?2

-- name: PruneDecisions
-- Decisions expire in their order, so only the oldest few are looked at.
DELETE FROM decisions WHERE bandit = ?1 AND number IN (
  SELECT number FROM (SELECT number, expires_at FROM decisions WHERE bandit = ?1 ORDER BY number LIMIT 256)
  WHERE expires_at < ?2
)

-- name: AddToDay
INSERT INTO days VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET pulls = pulls + ?3, reward = reward + ?4

-- name: Days
SELECT day, pulls, reward FROM days WHERE bandit = ?1 ORDER BY day

-- name: Batch
SELECT batch, stamp FROM batches WHERE bandit = ?1 AND device = ?2

-- name: SetBatch
INSERT OR REPLACE INTO batches VALUES (?1, ?2, ?3, ?4)

-- name: AddMark
INSERT INTO marks
SELECT ?1, (SELECT coalesce(max(number), 0) + 1 FROM marks WHERE bandit = ?1), unixepoch(), total(pulls), total(reward), ?2
FROM days WHERE bandit = ?1

-- name: PruneMarks
DELETE FROM marks WHERE bandit = ?1 AND number <= (SELECT max(number) FROM marks WHERE bandit = ?1) - 1000

-- name: Marks
SELECT at, pulls, reward, devices FROM marks WHERE bandit = ?1 ORDER BY number
